"""A chapter's figure as HTML, from the outputs of the chapter's run."""

import base64
import json
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

from nbformat import NotebookNode

from _tools.execute import is_image
from _tools.pages import code_cells, figure_options
from rocbook.sliders import PLOTLY_MIME


@dataclass(frozen=True)
class Figure:
    """`data` holds each form of the figure under its MIME type."""

    data: dict[str, str]
    alt: str

    @property
    def has_slider(self) -> bool:
        return PLOTLY_MIME in self.data

    @property
    def is_wide(self) -> bool:
        """Whether the figure is larger above a slide's text than beside it."""
        if "image/png" not in self.data:
            return False
        width, height = struct.unpack(">II", base64.b64decode(self.data["image/png"])[16:24])
        return bool(width > 1.9 * height)

    def html(self) -> str:
        """The picture. For a slider, the markup that book/_static/sliders.js brings to life."""
        if "image/png" in self.data:
            source = f"image/png;base64,{self.data['image/png'].strip()}"
        else:
            drawing = base64.b64encode(self.data["image/svg+xml"].encode()).decode()
            source = f"image/svg+xml;base64,{drawing}"
        image = f'<img src="data:{source}" alt="{escape(self.alt)}">'
        if not self.has_slider:
            return image
        plot = json.dumps(self.data[PLOTLY_MIME], separators=(",", ":")).replace("<", "\\u003c")
        script = f'<script type="application/json">{plot}</script>'
        return f'<div class="slider-figure">{script}{image}</div>'


def labelled_figures(notebooks: Iterable[NotebookNode]) -> dict[str, Figure]:
    """The figures of executed notebooks, by label."""
    return {
        options["name"]: Figure(output.data, options["alt"])
        for notebook in notebooks
        for cell in code_cells(notebook)
        if "name" in (options := figure_options(cell))
        for output in cell.outputs
        if any(map(is_image, output.get("data", {})))
    }
