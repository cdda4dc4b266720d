"""The look of the book's figures."""

import sys

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, VERMILION = "#0072B2", "#D55E00"
_ORANGE, _GREEN = "#E69F00", "#009E73"
_PINK, _SKY = "#CC79A7", "#56B4E9"
PALETTE = (BLUE, _ORANGE, _GREEN, _PINK, VERMILION, _SKY)

INK = "#222222"  # a curve that belongs to no learner
GUIDE = "#999999"  # diagonals, chance levels and other reference lines

POSITIVE = VERMILION
NEGATIVE = _SKY

# Colours repeat only between things that share no figure.
ROGER = BLUE
SVM = _ORANGE
LOGISTIC = _GREEN
STANDARD = BLUE
BALANCED = _GREEN
SENSITIVE = _PINK
PAPER = "#000000"  # a figure printed in one of the papers


def use_theme() -> None:
    """Give every later figure the book's look."""
    import seaborn as sns

    sns.set_theme(
        style="ticks",
        palette=list(PALETTE),
        # Matplotlib ships this font, so figures are laid out alike on every machine.
        font="DejaVu Sans",
        font_scale=1.15,
        rc={
            "axes.spines.right": False,
            "axes.spines.top": False,
            "figure.constrained_layout.hspace": 0.05,
            "figure.constrained_layout.use": True,
            "figure.dpi": 90,
            "figure.figsize": (7.0, 4.2),
            "legend.frameon": False,
            "lines.linewidth": 2.0,
        },
    )
    if "ipykernel" in sys.modules:
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        # Twice the pixels: sharp on any screen, and unlike SVG no heavier for many points.
        set_matplotlib_formats("retina")


def roc_axes(ax: Axes | None = None) -> Axes:
    """Make `ax`, or a new figure, a square and labelled ROC space with its diagonal."""
    if ax is None:
        _, ax = plt.subplots(figsize=(5.2, 5.2))
    ax.plot([0, 1], [0, 1], color=GUIDE, linestyle=":", linewidth=1.2, zorder=0)
    # The margin keeps a curve that runs along an edge clear of the frame.
    limits, ticks = (-0.03, 1.03), [0, 0.5, 1]
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    ax.set(xlabel="False positive rate", ylabel="True positive rate")
    ax.set_xticks(ticks, ["0", "0.5", "1"])
    ax.set_yticks(ticks, ["0", "0.5", "1"])
    ax.spines[:].set_visible(True)
    return ax
