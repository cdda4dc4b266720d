"""Boxes and arrows, for figures that show an algorithm and no data."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from rocbook.theme import INK

Point = tuple[float, float]


def canvas(width: float, height: float) -> Axes:
    """A figure without axes, whose coordinates are inches."""
    _, ax = plt.subplots(figsize=(width, height))
    ax.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    ax.set_axis_off()
    return ax


def box(ax: Axes, centre: Point, size: Point, colour: str, title: str, text: str) -> None:
    """A tinted box with a bold title above its text."""
    (x, y), (width, height) = centre, size
    corner, tint = (x - width / 2, y - height / 2), to_rgba(colour, 0.13)
    style = "round,pad=0,rounding_size=0.1"
    ax.add_patch(FancyBboxPatch(corner, width, height, style, fc=tint, ec=colour, lw=1.8))
    label(ax, (x, y + height / 2 - 0.22), title, weight="bold")
    label(ax, (x, y - 0.15), text)


def arrow(
    ax: Axes,
    start: Point,
    end: Point,
    colour: str = INK,
    *,
    width: float = 1.8,
    dashed: bool = False,
    bend: float = 0,
) -> None:
    """An arrow, which curves to its right if `bend` is positive."""
    patch = FancyArrowPatch(start, end, arrowstyle="-|>", connectionstyle=f"arc3,rad={bend}")
    patch.set(color=colour, linewidth=width, mutation_scale=8 + 5 * width)
    if dashed:
        patch.set_linestyle((0, (2.5, 1.2)))
    ax.add_patch(patch)


def label(
    ax: Axes, at: Point, text: str, *, size: float = 13, weight: str = "normal", angle: float = 0
) -> None:
    """Text centred on a point."""
    ax.text(
        *at, text, ha="center", va="center", color=INK, size=size, weight=weight, rotation=angle
    )
