"""The compiled search, against a plain twin that keeps every row's total."""

from itertools import combinations, product

import numpy as np
import pytest

from roclib import ScorecardClassifier, auc, roc_curve
from roclib._kernels import scorecard as kernels
from roclib.scorecard import _search
from roclib.scorecard._problem import Problem


def plain_area(totals, y, points, smoothing, fpr_range):
    """Copy each row to every total that the noise can give it, weighted by that total's chance."""
    noise = max(0.5, smoothing * np.linalg.norm(points))
    steps = np.arange(-np.ceil(noise), np.ceil(noise) + 1)
    chances = np.clip(steps + 0.5, -noise, noise) - np.clip(steps - 0.5, -noise, noise)
    copies, weights = np.add.outer(totals, steps).ravel(), np.tile(chances, len(y))
    curve = roc_curve(y.repeat(len(steps)), copies, sample_weight=weights)
    return curve.partial_auc(fpr_range=fpr_range)


def answers(model, X):
    return np.hstack([X[:, [feature]] > cuts for feature, cuts in enumerate(model.cuts_)])


def search_of(model, X, y):
    return Problem(model.get_params(), range(X.shape[1]), ()).search(X.T, y)[1]


def problem(seed, sizes=(70, 40), width=3):
    rng, y = np.random.default_rng(seed), np.repeat([False, True], sizes)
    return rng.normal(size=(len(y), width)) + np.outer(y, rng.normal(size=width)), y


@pytest.mark.parametrize("sizes", [(1, 1), (63, 65), (64, 128), (200, 7)])
@pytest.mark.parametrize("fpr_range", [(0, 1), (0, 0.1), (0.13, 0.57)])
@pytest.mark.parametrize("smoothing", [0, 0.2, 1])
def test_the_kernel_rates_every_item_as_its_plain_twin_does(sizes, fpr_range, smoothing):
    X, y = problem(0, sizes)
    options = {"max_points": 3, "n_cuts": 2, "smoothing": smoothing, "fpr_range": fpr_range}
    model = ScorecardClassifier(**options).fit(X, y)
    search, items = search_of(model, X, y), answers(model, X)
    for card in ((0, 3),), ((0, -2), (1, 3), (2, -3)):
        totals = sum(points * items[:, item] for item, points in card)
        for item, (area, points) in enumerate(zip(*search.rate_items(card), strict=True)):
            plain = {
                new: plain_area(
                    totals + new * items[:, item],
                    y,
                    [*dict(card).values(), new],
                    smoothing,
                    fpr_range,
                )
                for new in (-3, -2, -1, 1, 2, 3)
            }
            assert area == pytest.approx(max(plain.values()), abs=1e-9)
            assert area == pytest.approx(plain[points], abs=1e-9)


@pytest.mark.parametrize(("seed", "fpr_range"), [(0, (0, 1)), (1, (0, 1)), (2, (0, 0.2))])
def test_two_items_are_the_best_of_all_cards(seed, fpr_range):
    X, y = problem(seed)
    model = ScorecardClassifier(n_items=2, max_points=2, n_cuts=3, smoothing=0, fpr_range=fpr_range)
    found = roc_curve(y, model.fit(X, y).points(X)).partial_auc(fpr_range=fpr_range)
    best = max(
        roc_curve(y, first * a + second * b).partial_auc(fpr_range=fpr_range)
        for a, b in combinations(answers(model, X).T, 2)
        for first, second in product(range(-2, 3), repeat=2)
    )
    assert found == pytest.approx(best)


@pytest.mark.parametrize("seed", range(3))
def test_no_exchange_of_one_item_improves_the_card(seed):
    X, y = problem(seed, width=6)
    model = ScorecardClassifier(n_items=4, n_cuts=3, smoothing=0, beam_width=1).fit(X, y)
    card, items = dict(search_of(model, X, y).best_card(4)), answers(model, X)
    totals = items[:, list(card)] @ list(card.values())
    assert auc(y, totals) == auc(y, model.points(X))
    for old, new, points in product(card, range(items.shape[1]), range(-5, 6)):
        if new == old or new not in card:
            changed = totals - card[old] * items[:, old] + points * items[:, new]
            assert auc(y, changed) <= auc(y, totals) + 1e-12


def test_the_kernels_stay_within_their_arrays(monkeypatch):
    """Run as Python, they raise an IndexError where compiled code would overwrite memory."""

    class Strict(np.ndarray):
        def __getitem__(self, index):
            # The kernels use -1 for the last item, but no total may be counted from the end.
            assert not (self.ndim == 3 and isinstance(index, tuple) and index[1] < 0)
            assert not (self.ndim == 2 and isinstance(index, int) and index < 0)
            return super().__getitem__(index)

    def in_python(kernel):
        return lambda *given: kernel.py_func(
            *(part.view(Strict) if isinstance(part, np.ndarray) else part for part in given)
        )

    X, y = problem(1, (20, 66), 2)
    model = ScorecardClassifier(
        n_items=3, max_points=2, n_cuts=2, smoothing=1, beam_width=2, cv=None
    )
    compiled = [model.fit(sign * X, y).items_ for sign in (1, -1)]
    monkeypatch.setattr(kernels, "_count_bits", lambda word: int(word).bit_count())
    for name in "count_by_total", "best_points":
        monkeypatch.setattr(_search, name, in_python(getattr(kernels, name)))
    for sign, expected in zip((1, -1), compiled, strict=True):
        assert model.fit(sign * X, y).items_.equals(expected)
