"""All compiled code, and the memory layouts that it needs.

`roclib/reference.py` has the same algorithms in plain NumPy: read that first.

What every kernel is built from:
    jit              the decorators that compile, and the cache on disk
    lanes            vectors of sixteen numbers, and aligned arrays
    elementary       exp, log, sine and tanh on lanes
    random           uniform and normal random numbers on lanes

ROGER:
    roger            the loop over generations, which calls the five modules below
    evolution        the population, with crossover, mutation and selection
    linear_scores    the layout of the training rows, and their scores
    pair_counts      the AUC as a fitness
    margin           the fitness with a margin
    partial_auc      the partial AUC as a fitness

The rest:
    backpropagation  the training of the network
    scorecard        the AUCs of scorecards, from bit sets
    sorted_auc       the AUC of one score, for `roclib.auc`
    standardise      the scaling of the features before a fit
    affine           the matrix product with which fitted models predict

A seed gives the same bits on any CPU because the kernels use only operations that IEEE 754
rounds exactly, in an order that the source fixes: no fastmath, no BLAS and no libm.
"""
