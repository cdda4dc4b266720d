"""Figures for the chapter on the evolution strategy."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from rocbook.figures.diagrams import arrow, box, canvas, label
from rocbook.sliders import Panel, line, points, show_slider
from rocbook.theme import GUIDE, INK, PALETTE, ROGER

_DASHES = ("--", ":", "-", "-.")
_OFFSPRING, _STEP = PALETTE[1], PALETTE[2]

Limits = tuple[float, float]


def loop() -> None:
    """A diagram of one generation, with the numbers of Sebag et al.'s Table 2."""
    ax = canvas(6.6, 5.4)
    left, right, size = 1.35, 5.25, (2.6, 1.15)
    box(ax, (left, 4.9), (2.6, 0.85), GUIDE, "Start", "50 random individuals")
    box(ax, (right, 4.9), (2.6, 0.85), GUIDE, "Result", "The best individual")
    box(ax, (left, 3.15), size, _OFFSPRING, "1. Evaluation", "Compute the fitness\nof each one")
    box(
        ax, (right, 3.15), size, ROGER, "2. Selection", "Keep the best 10 of\nparents and offspring"
    )
    box(ax, (right, 0.65), size, _OFFSPRING, "3. Crossover", "Copy one parent,\nor mix two")
    box(ax, (left, 0.65), size, _OFFSPRING, "4. Mutation", "Change the step sizes,\nthen the genes")

    arrow(ax, (left, 4.47), (left, 3.73))
    arrow(ax, (right, 3.73), (right, 4.47))
    label(ax, (right - 0.75, 4.1), "After 200\ngenerations")
    arrow(ax, (2.65, 3.15), (3.95, 3.15))
    label(ax, (3.3, 3.45), "50\noffspring")
    arrow(ax, (4.75, 2.57), (4.75, 1.23), ROGER)
    label(ax, (4.25, 1.9), "10\nparents")
    arrow(ax, (4.75, 2.0), (5.9, 2.57), ROGER, dashed=True, bend=0.35)
    label(ax, (5.75, 1.65), "The parents\ncompete again")
    arrow(ax, (3.95, 0.65), (2.65, 0.65))
    label(ax, (3.3, 0.95), "50\noffspring")
    arrow(ax, (left, 1.23), (left, 2.57))
    label(ax, (left + 0.65, 1.9), "Next\ngeneration")


def search(
    offspring: Sequence[NDArray],
    survivors: NDArray,
    optimum: NDArray,
    distances: NDArray,
    steps: NDArray,
    stills: Sequence[int],
) -> None:
    """A slider over the generations, counted from 1, of a search with two genes."""
    # Only the survivors set the limits, because a few offspring land very far away.
    shown = np.vstack([*survivors, optimum])
    xlim, ylim = ((values.min() - 7, values.max() + 7) for values in shown.T)
    path = np.median(survivors, axis=1)
    clouds = [
        [
            line(path[:end, 0], path[:end, 1], GUIDE, name="Path", width=1.5),
            points(new[:, 0], new[:, 1], _OFFSPRING, name="Offspring", size=8, opacity=0.8),
            points(kept[:, 0], kept[:, 1], ROGER, name="Survivors", symbol="diamond", size=8),
        ]
        for end, (new, kept) in enumerate(zip(offspring, survivors, strict=True), start=1)
    ]
    star = points(optimum[0], optimum[1], name="Optimum", symbol="star-open", size=24)
    show_slider(
        [Panel("First gene", "Second gene", xlim, ylim, [star], clouds, square=True)],
        name="Generation",
        steps=[str(number + 1) for number in range(len(offspring))],
        start=stills[1 % len(stills)] - 1,
        notes=[
            f"Distance {distance:.2g}, step size {step:.2g}"
            for distance, step in zip(distances, steps, strict=True)
        ],
        still=_snapshots(offspring, survivors, optimum, stills, xlim, ylim),
    )


def _snapshots(
    offspring: Sequence[NDArray],
    survivors: NDArray,
    optimum: NDArray,
    generations: Sequence[int],
    xlim: Limits,
    ylim: Limits,
) -> Figure:
    """A panel for each of `generations`, two to a row."""
    n_rows = (len(generations) + 1) // 2
    figure, axes = plt.subplots(n_rows, 2, figsize=(7, 3 * n_rows), sharex=True, sharey=True)
    for ax, generation in zip(axes.flat, generations, strict=False):
        path = np.median(survivors[:generation], axis=1)
        ax.plot(*path.T, color=GUIDE, linewidth=1.2, label="Path")
        ax.plot(*offspring[generation - 1].T, "o", color=_OFFSPRING, ms=5, label="Offspring")
        ax.plot(*survivors[generation - 1].T, "D", color=ROGER, ms=4.5, label="Survivors")
        ax.plot(*optimum, "*", color=INK, ms=20, mfc="none", label="Optimum")
        ax.set(xlim=xlim, ylim=ylim, aspect="equal", title=f"Generation {generation}")
        ax.set(xlabel="First gene", ylabel="Second gene")
        ax.label_outer()
    for unused in axes.flat[len(generations) :]:
        unused.remove()
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def distance_and_step(distances: NDArray, steps: NDArray) -> None:
    """The survivors' median distance from the optimum, and their median step size."""
    _, ax = plt.subplots(figsize=(6.5, 4))
    generations = np.arange(1, len(distances) + 1)
    ax.semilogy(generations, distances, color=INK, label="Distance to the optimum")
    ax.semilogy(generations, steps, "--", color=_STEP, label="Step size")
    ax.set(xlabel="Generation", ylabel="Median of the survivors")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.legend(loc="upper right")


def window(steps: NDArray, success: NDArray, progress: NDArray) -> None:
    """How often a step of each size helps, above how far the best offspring gets."""
    _, (top, bottom) = plt.subplots(2, 1, figsize=(6.5, 5), sharex=True)
    top.semilogx(steps, success, color=INK)
    top.set(ylabel="Offspring better\nthan the parent", ylim=(0, 0.55))
    bottom.semilogx(steps, progress, color=INK)
    bottom.set(
        xlabel="Step size ÷ distance to the optimum", ylabel="Progress of the\nbest offspring"
    )
    bottom.set_ylim(bottom=0)
    bottom.xaxis.set_major_formatter("{x:g}")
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
    ax.semilogx(generations, scratch, "--", color=INK, label="Our NumPy version")
    ax.axhline(blind, color=GUIDE, linestyle=":", label="Best of 10,000 random vectors")
    ax.set(xlabel="Generation", ylabel="Best training AUC")
    ax.xaxis.set_major_formatter("{x:.0f}")
    ax.legend(loc="lower right")
