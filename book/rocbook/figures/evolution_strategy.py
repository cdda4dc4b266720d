"""Figures for the chapter on the evolution strategy."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import SubFigure
from numpy.typing import NDArray

from rocbook.sliders import Panel, line, points, show_slider
from rocbook.theme import GUIDE, INK, PALETTE, ROGER

_DASHES = ("--", ":", "-", "-.")
_CHILDREN, _STEP = PALETTE[1], PALETTE[2]


def population(
    broods: Sequence[NDArray],
    survivors: NDArray,
    goal: NDArray,
    distances: NDArray,
    steps: NDArray,
    stills: Sequence[int],
) -> None:
    """A slider over the generations, counted from 1, of a search with two genes."""
    generations = np.arange(1, len(broods) + 1)
    limits = -0.4 * goal.max(), 1.6 * goal.max()
    clouds = [
        [
            points(brood[:, 0], brood[:, 1], _CHILDREN, name="Children", size=6, opacity=0.7),
            points(kept[:, 0], kept[:, 1], ROGER, name="Survivors", symbol="diamond"),
        ]
        for brood, kept in zip(broods, survivors, strict=True)
    ]
    star = points(goal[0], goal[1], symbol="star-open", size=20)

    # A slider's axes are linear, so draw logarithms and label them with the values.
    logs = np.log10([distances, steps])
    low, high = int(np.floor(logs.min())), int(np.ceil(logs.max()))
    ticks = {float(power): f"{10.0**power:g}" for power in range(high, low - 1, -2)}
    curves = [
        line(generations, logs[0], name="Distance", width=2),
        line(generations, logs[1], _STEP, name="Step size", dash="dash", width=2),
    ]
    now = [[points([g, g], logs[:, g - 1], ROGER, size=10)] for g in generations]

    still = plt.figure(figsize=(8, 6.6))
    rows = still.add_gridspec(2, 1, height_ratios=[1.35, 1])
    moments = {g: (broods[g - 1], survivors[g - 1]) for g in stills}
    _snapshots(still.add_subfigure(rows[0]), moments, goal, limits)
    ax = still.add_subfigure(rows[1]).subplots()
    ax.semilogy(generations, distances, color=INK, label="Distance")
    ax.semilogy(generations, steps, "--", color=_STEP, label="Step size")
    for generation in stills:
        ax.axvline(generation, color=GUIDE, linestyle=":", linewidth=1.2)
    ax.set(xlabel="Generation", ylabel="Length")
    ax.legend()

    span = 0, len(broods) + 1
    show_slider(
        [
            Panel("First gene", "Second gene", limits, limits, [star], clouds, square=True),
            Panel("Generation", "Length", span, (low, high + 0.3), curves, now, yticks=ticks),
        ],
        name="Generation",
        steps=[str(g) for g in generations],
        start=stills[0] - 1,
        notes=[
            f"Distance {distance:.2g}, step size {step:.2g}"
            for distance, step in zip(distances, steps, strict=True)
        ],
        still=still,
    )


def _snapshots(
    figure: SubFigure,
    moments: Mapping[int, tuple[NDArray, NDArray]],
    goal: NDArray,
    limits: tuple[float, float],
) -> None:
    """A panel for the brood and the survivors of each generation in `moments`."""
    axes = figure.subplots(1, len(moments), sharey=True)
    for ax, (generation, (brood, kept)) in zip(axes, moments.items(), strict=True):
        ax.plot(*brood.T, "o", color=_CHILDREN, ms=4, alpha=0.7, label="Children")
        ax.plot(*kept.T, "D", color=ROGER, ms=4, label="Survivors")
        ax.plot(*goal, "*", color=INK, ms=17, mfc="none", label="Goal")
        ax.set(xlim=limits, ylim=limits, aspect="equal", title=f"Generation {generation}")
        ax.set(xlabel="First gene", ylabel="Second gene")
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def window(steps: NDArray, success: NDArray, progress: NDArray) -> None:
    """How often a step of each size helps, above how far the best child gets."""
    _, (top, bottom) = plt.subplots(2, 1, figsize=(6.5, 5), sharex=True)
    top.semilogx(steps, success, color=INK)
    top.set(ylabel="Children that\nbeat the parent", ylim=(0, 0.55))
    bottom.semilogx(steps, progress, color=INK)
    bottom.set(
        xlabel="Step size ÷ distance to the optimum", ylabel="Distance gained by\nthe best child"
    )
    bottom.set_ylim(bottom=0)
    for ax in top, bottom:
        ax.axvline(steps[progress.argmax()], color=GUIDE, linestyle=":")
        ax.yaxis.set_major_formatter("{x:.0%}")


def sphere(distances: Mapping[str, NDArray], steps: Mapping[str, NDArray]) -> None:
    """Each array is (runs, generations). Runs are faint, and their median is bold."""
    figure, axes = plt.subplots(2, 1, figsize=(7, 7), sharex=True)
    colours = PALETTE[1], PALETTE[3], PALETTE[0], PALETTE[2]
    for ax, results in zip(axes, (distances, steps), strict=True):
        for (name, runs), colour, dashes in zip(results.items(), colours, _DASHES, strict=True):
            ax.semilogy(runs.T, color=colour, alpha=0.25, linewidth=0.8)
            ax.semilogy(np.median(runs, axis=0), dashes, color=colour, label=name)
    axes[0].set(ylabel="Distance to the optimum")
    axes[1].set(xlabel="Generation", ylabel="Step size")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)


def histories(library: NDArray, scratch: NDArray, blind: float) -> None:
    """The best training AUC of each run, generation by generation."""
    _, ax = plt.subplots()
    generations = np.arange(1, len(scratch) + 1)
    runs = ax.semilogx(generations, library.T, color=ROGER, alpha=0.35, linewidth=1)
    runs[0].set_label("One of the library's runs")
    ax.semilogx(generations, scratch, "--", color=INK, label="Our own loop")
    ax.axhline(blind, color=GUIDE, linestyle=":", label="Best of 10,000 blind guesses")
    ax.set(xlabel="Generation", ylabel="Best training AUC")
    ax.xaxis.set_major_formatter("{x:.0f}")
    ax.legend(loc="lower right")
