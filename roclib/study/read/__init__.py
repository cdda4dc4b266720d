"""Stage 1: from a file or a DataFrame to named columns of cells."""
