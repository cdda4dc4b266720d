"""Stage 4: cross-validate the models, and estimate how well they do."""
