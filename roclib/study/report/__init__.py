"""Stage 5: the findings as text, figures, HTML and JSON."""
