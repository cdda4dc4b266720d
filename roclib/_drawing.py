"""What the results' `plot` methods share. Importing this does not load matplotlib."""

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# From Okabe and Ito's palette, which survives colour blindness.
BLUE, VERMILION = "#0072B2", "#D55E00"
# For several models in one panel. The dashes tell them apart in black and white.
LINE_STYLES: list[dict[str, Any]] = [
    {"color": BLUE, "linestyle": "-"},
    {"color": VERMILION, "linestyle": "--"},
    {"color": "#009E73", "linestyle": "-."},
    {"color": "#CC79A7", "linestyle": (0, (5, 1))},
    {"color": "#E69F00", "linestyle": (0, (3, 1, 1, 1, 1, 1))},
    {"color": "#222222", "linestyle": (0, (1, 1))},
]


def axes_or_new(ax: "Axes | None", size: tuple[float, float]) -> "Axes":
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]


def literal(name: object) -> str:
    """A label that matplotlib will not read as mathematics."""
    return str(name).replace("$", r"\$")


def legend_label(name: object) -> str:
    """A literal label, without the leading underscores that would keep it out of a legend."""
    return literal(name).lstrip("_")


def with_defaults(style: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    """The caller's line options over the defaults, with short names such as `lw` spelt out."""
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D

    return defaults | normalize_kwargs(style, Line2D)


def draw_line(
    ax: "Axes", x: ArrayLike, y: ArrayLike, label: str | None, default: str, style: dict[str, Any]
) -> "Line2D":
    """Draw one line, under the caller's label or else a default that may hold a column's name."""
    return ax.plot(x, y, label=legend_label(default) if label is None else label, **style)[0]


def show_legend(ax: "Axes", place: Any, last: tuple[str, ...] = ()) -> None:
    """Draw the legend, if it has entries, with the labels in `last` at its end."""
    entries = zip(*ax.get_legend_handles_labels(), strict=True)
    if ordered := sorted(entries, key=lambda entry: entry[1] in last):
        ax.legend(*zip(*ordered, strict=True), loc=place)


def finish_square(ax: "Axes", xlabel: str, ylabel: str, *, legend: str) -> None:
    """Make the axes a labelled unit square with a dotted diagonal."""
    ax.plot([0, 1], [0, 1], color="0.6", linestyle=":", linewidth=1, zorder=0)
    ax.set(xlabel=xlabel, ylabel=ylabel, aspect="equal", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    show_legend(ax, legend)
