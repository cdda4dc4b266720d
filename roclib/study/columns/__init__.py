"""Stage 2: from cells to an outcome, groups and typed predictors, with warnings."""
