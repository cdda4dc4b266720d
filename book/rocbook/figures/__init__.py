"""The figures, in a module for each chapter. This code draws results and computes none."""
