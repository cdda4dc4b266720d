"""What the results of a run depend on: the files that it read, and the installed packages."""

import hashlib
import json
import os
import site
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import distributions
from importlib.util import source_from_cache
from pathlib import Path

from _tools.pages import ROOT

# Installed packages are covered by their versions. The rest is the state of the machine.
_NOT_INPUTS = [
    Path(folder).expanduser().resolve()
    for folder in (
        *(sys.prefix, sys.base_prefix, site.getusersitepackages()),
        *("/dev", "/etc", "/proc", "/sys", "/usr", "/System", "/Library"),
        *("~/.cache", "~/.config", "~/.ipython", "~/.matplotlib"),
    )
]


def digest(*parts: object) -> str:
    """A short text that changes whenever any of the parts does."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def digest_of_path(path: Path) -> str:
    """The digest of a file's bytes, or of the names in a folder."""
    if path.is_dir():
        return digest(sorted(entry.name for entry in path.iterdir()))
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()[:32]
    except OSError:
        return "unreadable"


@cache
def digest_of_environment() -> str:
    """The digest of Python's version, every installed package's, and the project's location."""
    packages = {f"{found.name} {found.version}" for found in distributions()}
    return digest(sys.version, sorted(packages), str(ROOT))


def watching(log: Path) -> dict[str, str]:
    """Environment variables under which Python lists in `log` each file that it reads."""
    folders = [str(Path(__file__).with_name("watch")), os.environ.get("PYTHONPATH", "")]
    return {"ROCLIB_READ_LOG": str(log), "PYTHONPATH": os.pathsep.join(filter(None, folders))}


def inputs_in(log: Path, project: Path) -> set[Path]:
    """The logged paths that are inputs: the project's code and data, and a reader's own files."""
    inputs = set()
    for line in set(log.read_bytes().splitlines()):
        path = Path(os.fsdecode(line))
        if "site-packages" in path.parts:  # The commonest case, settled without the disk.
            continue
        if "__pycache__" in path.parts:
            if path.suffix != ".pyc" or path.name.count(".") != 2:
                continue
            path = Path(source_from_cache(str(path)))
        path = path.resolve()
        in_project = path.is_relative_to(ROOT) or path.is_relative_to(project)
        if any(path.is_relative_to(folder) for folder in _NOT_INPUTS if folder not in ROOT.parents):
            continue
        if path.is_dir():
            # Python lists every folder that it imports from, so only folders of data count.
            is_input = path.is_relative_to(project / "data")
        else:
            # Elsewhere, a file that has gone was the chapter's own temporary file.
            is_input = in_project or path.is_file()
        if is_input:
            inputs.add(path)
    return inputs


def snapshot(paths: Iterable[Path], read_since: float) -> dict[str, str]:
    """Each path's digest. A file edited since it may have been read gets one that never matches."""
    digests = {path: digest_of_path(path) for path in sorted(paths)}
    return {
        str(path): "edited" if path.exists() and path.stat().st_mtime > read_since else found
        for path, found in digests.items()
    }


def is_unchanged(recorded: Mapping[str, str]) -> bool:
    """Whether every path of a snapshot is still as it was."""
    return all(digest_of_path(Path(path)) == found for path, found in recorded.items())
