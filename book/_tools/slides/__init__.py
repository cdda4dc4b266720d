"""The slides of the classes: HTML decks made from book/slides and the chapters' own figures."""
