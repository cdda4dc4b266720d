"""A beam search for the card with the largest area, followed by exchanges of single items."""

import math
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.scorecard import best_points, count_by_total
from roclib._parallel import in_slices

Card: TypeAlias = tuple[tuple[int, int], ...]  # Pairs (item, points), in the order of the items.
Rated: TypeAlias = tuple[float, Card]


@dataclass
class Search:
    bits: list[NDArray]  # The items' bit sets for the negatives and for the positives.
    sizes: tuple[int, int]  # The numbers of negatives and of positives.
    features: NDArray  # The feature of each item, or -1 if it cannot stand for a required one.
    signs: NDArray  # The sign that each item's points must have, or 0.
    required: set[int]
    max_points: int
    smoothing: float
    fpr_range: tuple[float, float]
    beam_width: int
    _extensions: dict[Card, list[Rated]] = field(default_factory=dict)

    def best_card(self, n_items: int) -> Card:
        """The best card found with at most `n_items` items."""
        # Without any item, the ROC curve is the diagonal.
        low, high = self.fpr_range
        beam: list[Rated] = [(round((high**2 - low**2) / 2, 12), ())]
        finalists = [] if self.required else beam[:]
        for size in range(1, n_items + 1):
            # Cards with the same area are nearly always one card, written in different ways.
            by_area: dict[float, Card] = {}
            for _, card in beam:
                for area, longer in self.extensions(card):
                    by_area.setdefault(area, longer)
            if not by_area:
                break
            beam = sorted(by_area.items(), reverse=True)[: self.beam_width]
            if size >= len(self.required):
                finalists.append(beam[0])
        finalists += map(self.improved, beam)
        return max(finalists, key=lambda rated: (rated[0], -len(rated[1])))[1]

    def improved(self, best: Rated) -> Rated:
        """Replace one item, or change its points, for as long as that raises the area."""
        for at in range(len(card := best[1])):
            challenger = self.extensions(card[:at] + card[at + 1 :])[0]
            if challenger[0] > best[0]:
                return self.improved(challenger)
        return best

    def extensions(self, card: Card) -> list[Rated]:
        """The best cards with one item more, best first. Each new item has its best points."""
        if card not in self._extensions:
            areas, points = self.rate_items(card)
            items = [item for item, _ in card]
            areas[items] = -1
            if self.required and (missing := self.required.difference(self.features[items])):
                areas[~np.isin(self.features, list(missing))] = -1
            # Of two equal items, such as "male" and "female", prefer the one that adds points.
            leaders = np.lexsort((points < 0, -areas))[: self.beam_width].tolist()
            self._extensions[card] = [
                (areas.item(item), tuple(sorted((*card, (item, int(points.item(item)))))))
                for item in leaders
                if areas.item(item) >= 0
            ]
        return self._extensions[card]

    def rate_items(self, card: Card) -> tuple[NDArray, NDArray]:
        """For each item, the largest area of the card with that item added, and its points."""
        points, n_items = [worth for _, worth in card], len(self.features)
        squares, noises = sum([worth**2 for worth in points]), np.zeros(self.max_points + 1)
        # The first item gets the most points, which leaves the finest steps for the others.
        for amount in range(1 if card else self.max_points, self.max_points + 1):
            noises[amount] = max(0.5, self.smoothing * math.sqrt(squares + amount**2))
        spare, span = self.max_points + math.ceil(noises[-1]), sum(map(abs, points))
        zero, shape = spare + (span - sum(points)) // 2, (2, span + 2 * spare + 1, n_items + 1)

        counts, masks = np.zeros(shape, np.int32), np.empty(shape[1], np.uint64)
        pairs = np.array(card, np.int64).reshape(-1, 2)
        for side, bits in enumerate(self.bits):
            for words in in_slices(len(bits), shape[1] * shape[2]):
                count_by_total(bits[words], pairs, zero, masks, counts[side])

        window = self.fpr_range[0] * self.sizes[0], self.fpr_range[1] * self.sizes[0]
        best, curves = np.full((2, n_items), -1.0), np.empty((3, n_items))
        best_points(counts, noises, self.signs, window, np.empty(shape), curves, best)
        return (best[0] / math.prod(self.sizes)).round(12), best[1]
