"""Scripts that hold the site's downloads, for pages opened from disk. See _static/downloads.js."""

import base64
import json
import shutil
from pathlib import Path

_SUFFIXES = {".csv", ".ipynb", ".md", ".zip"}


def embed_downloads(site: Path) -> None:
    """Write a script for each file that a page may offer."""
    folder = site / "_embedded"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for path in [path for path in site.rglob("*") if path.suffix in _SUFFIXES]:
        parts = path.relative_to(site).parts
        # No page offers the notebooks that Sphinx reads.
        if parts[0] != "_sources" or path.suffix != ".ipynb":
            content = base64.b64encode(path.read_bytes()).decode()
            script = f'saveDownload({json.dumps(path.name)}, "{content}");\n'
            (folder / f"{'--'.join(parts)}.js").write_text(script, encoding="utf-8")
