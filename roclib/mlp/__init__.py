"""Backpropagation with the error split by class, after Castro and Braga (2009)."""

from roclib.mlp._classifier import SplitErrorMLP
from roclib.mlp._search import find_lambdas

__all__ = ["SplitErrorMLP", "find_lambdas"]
