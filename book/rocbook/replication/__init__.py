"""The two papers' experiments, the rule that judges them, and the rivals of later chapters.

This package serves the book. It is not part of the public interface, and may change.
"""
