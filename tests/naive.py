"""The slow, obvious twin of each kernel. Nothing here imports roclib."""

from fractions import Fraction
from itertools import pairwise

import numpy as np


def auc(y, score, ties="half", weight=None):
    """Compare every positive with every negative."""
    y, score = np.asarray(y, bool), np.asarray(score)
    weight = np.ones(len(y)) if weight is None else np.asarray(weight, float)
    positives, negatives = score[y][:, None], score[~y]
    earned = (positives > negatives) + (positives == negatives) * (0.5 if ties == "half" else 1.0)
    pairs = np.outer(weight[y], weight[~y])
    return (earned * pairs).sum() / pairs.sum()


def margin_fitness(X, y, weights, margin):
    """The mean earnings of all pairs, with unit weights and the margin in the columns' unit."""
    scores = X @ weights / np.linalg.norm(weights)
    gaps = (scores[y][:, None] - scores[~y]) / (margin * np.sqrt(X.var(axis=0).mean()))
    return np.mean(1 + np.clip(gaps, -1, 1)) / 2


def partial_area(y, score, fpr_range, ties="half"):
    """Add up the part of each of the curve's segments that lies within the range."""
    points = np.array(roc_points(y, score))[:, 1:]
    points, area = points / points[-1], 0.0
    for (x0, y0), (x1, y1) in pairwise(points):
        left, right = np.clip([x0, x1], *fpr_range)
        if left < right:
            slanting = y0 + (y1 - y0) * ((left + right) / 2 - x0) / (x1 - x0)
            area += (right - left) * (slanting if ties == "half" else y1)
    return area


def roc_points(y, score):
    """(threshold, false positives, true positives) of every rule ``score >= threshold``."""
    y, score = np.asarray(y, bool), np.asarray(score)
    thresholds = [np.inf, *sorted(set(score.tolist()), reverse=True)]
    return [(t, int(np.sum(score[~y] >= t)), int(np.sum(score[y] >= t))) for t in thresholds]


def best_threshold(y, score, cost_ratio=None, prevalence=None):
    """The highest threshold of least cost, in exact arithmetic."""
    points = roc_points(y, score)
    _, negatives, positives = points[-1]
    if cost_ratio is None:
        cost_ratio, prevalence = 1, Fraction(1, 2)
    share = Fraction(positives, len(y)) if prevalence is None else prevalence

    def cost(point):
        fpr, tpr = Fraction(point[1], negatives), Fraction(point[2], positives)
        return cost_ratio * share * (1 - tpr) + (1 - share) * fpr

    return min(points, key=cost)[0]


def height(fpr, tpr, at):
    """The highest point of a polyline above one false positive rate."""
    segments = zip(fpr, tpr, fpr[1:], tpr[1:], strict=False)
    return max(
        y1 if x0 == x1 else y0 + (y1 - y0) * (at - x0) / (x1 - x0)
        for x0, y0, x1, y1 in segments
        if x0 <= at <= x1
    )


def xoshiro128_plus_plus(state, count):
    """The first outputs of Blackman and Vigna's generator, from four 32-bit words."""

    def rotate(word, by):
        return (word << by | word >> (32 - by)) % 2**32

    s, outputs = [int(word) for word in state], []
    for _ in range(count):
        outputs.append((rotate((s[0] + s[3]) % 2**32, 7) + s[0]) % 2**32)
        shifted = (s[1] << 9) % 2**32
        for target, source in (2, 0), (3, 1), (1, 2), (0, 3):
            s[target] ^= s[source]
        s[2] ^= shifted
        s[3] = rotate(s[3], 11)
    return outputs


def survivors(fitness, n_parents):
    """Positions of the fittest among all candidates ever judged; the elder wins a tie."""
    return sorted(range(len(fitness)), key=lambda i: -fitness[i])[:n_parents]


def _with_bias(values):
    return np.column_stack([values, np.ones(len(values))])


def output_sum(X, hidden, output):
    """Castro and Braga's Equations 3 and 4, before the last tanh."""
    return _with_bias(np.tanh(_with_bias(X) @ hidden.T)) @ output[0]


def summed_error(X, target, weights):
    """Equation 5, summed over rows that share a target."""
    return np.sum((target - np.tanh(output_sum(X, *weights))) ** 2) / 2


def summed_gradient(X, target, weights):
    """Equations 9, 11 and 13, for both layers."""
    hidden, output = weights
    x = _with_bias(X)
    y = _with_bias(np.tanh(x @ hidden.T))
    z = np.tanh(y @ output[0])
    delta = -(target - z) * (1 - z**2)
    hidden_deltas = np.outer(delta, output[0, :-1]) * (1 - y[:, :-1] ** 2)
    return hidden_deltas.T @ x, (delta @ y)[None]


def equation_15(X, positive, weights, lambdas, eta, n_epochs, decay=0):
    """Split-error backpropagation as printed. Returns the weights and Equation 8's errors.

    In each epoch, every weight but the biases also loses the share `decay` of itself.
    """
    classes, errors = [(X[positive], 1), (X[~positive], -1)], []
    for _ in range(n_epochs):
        errors.append([summed_error(rows, t, weights) / len(rows) for rows, t in classes])
        plus, minus = (summed_gradient(rows, t, weights) for rows, t in classes)
        shrunk = [np.column_stack([(1 - decay) * w[:, :-1], w[:, -1]]) for w in weights]
        weights = [
            w - eta * (plus[i] / lambdas[0] + minus[i] / lambdas[1]) for i, w in enumerate(shrunk)
        ]
    return weights, np.array(errors)


def plain_backpropagation(X, positive, weights, eta, n_epochs):
    """Gradient descent on the mean error of Equation 6, which knows no classes."""
    for _ in range(n_epochs):
        gradients = summed_gradient(X, np.where(positive, 1, -1), weights)
        weights = [w - eta * g / len(X) for w, g in zip(weights, gradients, strict=True)]
    return weights
