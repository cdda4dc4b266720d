"""Turn the chapters' Markdown into notebooks, handouts, the site and the PDF.

`convert` makes a notebook of a chapter, `runs` executes it or finds its last run, and `notebooks`,
`site` and `pdf` publish that run. `commands` has the commands of make.py.
"""
