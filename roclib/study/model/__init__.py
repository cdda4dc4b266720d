"""Stage 3: fit a model, save and load it, and score rows with it."""
