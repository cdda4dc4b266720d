"""Write a set of files in one folder: all of them or none, and never over an input."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

_HIDDEN = ".roclib-"


def check_outputs(folder: Path, names: Iterable[str], inputs: Sequence[Path]) -> None:
    """Refuse now, and without leaving a trace, whatever would stop `write_outputs` later."""
    with _explained(folder):
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not existing.is_dir():
            raise ValueError(f"'{existing}' is not a folder: choose another --out.")
        # Only an attempt tells: permissions say nothing of read-only disks or overlong names.
        with tempfile.TemporaryDirectory(prefix=_HIDDEN, dir=existing) as trial:
            for part in {*folder.relative_to(existing).parts} - {os.pardir}:
                Path(trial, part).mkdir()
        # Resolved, since "new/../old" is nothing until "new" has been made.
        for name in names:
            _check_file(folder.resolve() / name, folder / name, inputs)


def write_outputs(folder: Path, contents: Mapping[str, bytes], inputs: Sequence[Path]) -> None:
    """Write each named file into the folder. After any failure, the earlier files are as before."""
    check_outputs(folder, contents, inputs)
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_HIDDEN, dir=folder) as staging:
            for name, content in contents.items():
                _stage(Path(staging, name), content, like=folder / name)
            _swap(folder, Path(staging), list(contents))


def _check_file(path: Path, shown: Path, inputs: Sequence[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        problem = "is an input, and would be overwritten"
    elif path.is_symlink():
        problem = "is a link to another file"
    elif path.is_dir():
        problem = "is a folder, where a file must go"
    elif path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        problem = "is not a file that may be replaced"
    else:
        return
    raise ValueError(f"'{shown}' {problem}: choose another --out.")


def _stage(path: Path, content: bytes, like: Path) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # Some disks admit only now that they are full.
    if like.exists():
        shutil.copymode(like, path)  # A file that was made private stays so.


def _swap(folder: Path, staging: Path, names: list[str]) -> None:
    if len(names) == 1:
        os.replace(staging / names[0], folder / names[0])
        return
    # Every old file leaves before a new one comes, so not even a killed process can mix them.
    earlier = Path(tempfile.mkdtemp(prefix=f"{_HIDDEN}earlier-", dir=folder))
    try:
        for name in names:
            if (folder / name).exists():
                os.replace(folder / name, earlier / name)
        for name in names:
            os.replace(staging / name, folder / name)
    except BaseException:
        for name in names:
            if not (staging / name).exists():
                (folder / name).unlink()
        for path in list(earlier.iterdir()):
            os.replace(path, folder / path.name)
        earlier.rmdir()
        raise
    shutil.rmtree(earlier)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise ValueError(f"Cannot write to '{folder}' ({cause}): check --out.") from error
