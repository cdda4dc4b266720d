"""Backpropagation with the error split by class, after Castro and Braga (2009)."""

from roclib.mlp._lambdas import find_lambdas
from roclib.mlp._network import SplitErrorMLP

__all__ = ["SplitErrorMLP", "find_lambdas"]
