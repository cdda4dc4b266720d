"""Run a notebook, and keep only the outputs that are the same on every machine."""

import re
import sys
from pathlib import Path

import zmq
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from traitlets.config import Config

from _tools.pages import ROOT, ChapterError, figure_options
from _tools.prose_values import is_unchecked
from rocbook.sliders import PLOTLY_MIME

# A kernel prints a warning at every start unless its connection is encrypted.
KERNEL_CONFIG = Config(KernelManager={"transport_encryption": "auto"} if zmq.has("curve") else {})

_MACHINE_SPECIFIC = re.compile(
    "|".join([re.escape(f"{ROOT}/"), re.escape(f"{sys.prefix}/lib"), r" at 0x[0-9a-f]+"])
)


def execute(notebook: NotebookNode, folder: Path) -> None:
    """Run the notebook in place, with `folder` as its working directory."""
    metadata = notebook.metadata.copy()
    client = NotebookClient(
        notebook, config=KERNEL_CONFIG, record_timing=False, coalesce_streams=True
    )
    try:
        client.execute(cwd=str(folder))
    except CellExecutionError as error:
        raise ChapterError(str(error)) from None
    notebook.metadata = metadata
    for cell in notebook.cells:
        if cell.cell_type == "code":
            _check(cell)
            cell.outputs = [] if is_unchecked(cell) else [_strip(out) for out in cell.outputs]


def _check(cell: NotebookNode) -> None:
    options = figure_options(cell)
    for output in cell.outputs:
        data = output.get("data", {})
        text = output.get("text") or data.get("text/plain", "")
        if output.get("name") == "stderr":
            problem = f"writes to stderr:\n{text}"
        elif _MACHINE_SPECIFIC.search(text):
            problem = f"shows a path or a memory address:\n{text}"
        elif any(map(_is_image, data)) and not (options.get("caption") and options.get("alt")):
            problem = "draws a figure, so it needs a caption and alternative text"
        elif "caption" in options and len(cell.outputs) > 1:
            problem = "has a caption, so its figure must be its only output"
        else:
            continue
        raise ChapterError(f"the cell\n\n{cell.source}\n\n{problem}")


def _strip(output: NotebookNode) -> NotebookNode:
    if "data" in output:
        # A figure's line of text stays: nbval then notices a figure that is no longer drawn.
        output.data = {kind: value for kind, value in output.data.items() if not _is_image(kind)}
        output.metadata = {}
    if "traceback" in output:
        output.traceback = [f"{output.ename}: {output.evalue}"]
    return output


def _is_image(mime_type: str) -> bool:
    return mime_type.startswith("image/") or mime_type == PLOTLY_MIME
