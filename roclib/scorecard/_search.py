"""A beam search for the card with the largest area, followed by exchanges of single items."""

import math
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.scorecard import count_by_total, extension_areas
from roclib._parallel import in_slices

Card: TypeAlias = tuple[tuple[int, int], ...]  # Pairs (item, points), in the order of the items.
Rated: TypeAlias = tuple[float, Card]


@dataclass
class Search:
    bits: list[NDArray]  # The items' bit sets for the negatives and for the positives.
    sizes: tuple[int, int]  # The numbers of negatives and of positives.
    features: NDArray  # The feature of each item.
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
            # The first item gets the most points, which leaves the finest steps for the others.
            amounts = range(self.max_points, 0, -1)[: None if card else 1]
            areas = self.areas(card, amounts)
            areas[:, 0, self.signs < 0] = areas[:, 1, self.signs > 0] = -1
            items = [item for item, _ in card]
            areas[:, :, items] = -1
            if missing := self.required.difference(self.features[items]):
                areas[:, :, ~np.isin(self.features, list(missing))] = -1

            areas = areas.reshape(-1, len(self.features))
            choices, best = areas.argmax(axis=0), areas.max(axis=0).round(12)
            points = np.outer(amounts, [1, -1]).ravel()[choices]
            # Of two equal items, such as "male" and "female", prefer the one that adds points.
            leaders = np.lexsort((points < 0, -best))[: self.beam_width]
            rows = zip(
                *(part.tolist() for part in (best[leaders], leaders, points[leaders])), strict=True
            )
            self._extensions[card] = [
                (area, tuple(sorted((*card, (item, worth)))))
                for area, item, worth in rows
                if area >= 0
            ]
        return self._extensions[card]

    def areas(self, card: Card, amounts: range) -> NDArray[np.float64]:
        """The area of the card with one more item, by amount of points, sign and item."""
        points = [worth for _, worth in card]
        squares = sum(worth**2 for worth in points)
        noises = [max(0.5, self.smoothing * math.sqrt(squares + new**2)) for new in amounts]
        spare = max(amounts) + math.ceil(max(noises))
        zero = spare - sum(worth for worth in points if worth < 0)
        shape = 2, sum(map(abs, points)) + 2 * spare + 1, len(self.features) + 1

        counts, masks = np.zeros(shape, np.int32), np.empty(shape[1], np.uint64)
        pairs = np.array(card, np.int64).reshape(-1, 2)
        for bits, class_counts in zip(self.bits, counts, strict=True):
            for words in in_slices(len(bits), masks.size * shape[2]):
                count_by_total(bits[words], pairs, zero, masks, class_counts)

        window = self.fpr_range[0] * self.sizes[0], self.fpr_range[1] * self.sizes[0]
        areas = np.zeros((len(amounts), 2, len(self.features)))
        smoothed, passed = np.empty(shape), np.empty((2, len(self.features)))
        for new, noise, area in zip(amounts, noises, areas, strict=True):
            extension_areas(counts, new, noise, window, smoothed, passed, area)
        return areas / math.prod(self.sizes)
