"""Write a set of files into a folder: all or none, and never over an input or a user's own file.

The set of a study or a validation includes a manifest of checksums. The manifest shows which files
a later run may replace or remove. Release 0.1.0 wrote only the main files, and no manifest.
"""

import hashlib
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import SoftFileLock, Timeout

MAIN_FILES = "report.html", "results.json", "model.json"
MANIFEST = "roclib-files.json"

_HIDDEN = ".roclib-"
_LOCK, _LOCK_SECONDS = f"{_HIDDEN}lock", 30


def as_path(out: object) -> Path:
    if not isinstance(out, str | os.PathLike) or out == "":
        raise ValueError(f"--out must be a path, not {out!r}.")
    return Path(os.path.expanduser(out))


def input_paths(table: object) -> tuple[Path, ...]:
    """Absolute, since a notebook may change its folder before it saves."""
    if not isinstance(table, str | os.PathLike):
        return ()
    return (Path(os.path.expanduser(table)).absolute(),)


def check_folder(out: object, predictions: bool, inputs: Sequence[Path], kind: str) -> None:
    """Before the work begins, check the folder for the files that every study or validation has."""
    if out is None and predictions:
        raise ValueError("predictions=True writes a file, so it needs a folder in `out`.")
    names = ["report.html", "results.json", "methods.txt", "figures/roc.svg", "tables/cohort.csv"]
    names += ["model.json"] * (kind == "study") + ["predictions.csv"] * bool(predictions)
    if out is not None:
        check_outputs(as_path(out), names, inputs, kind)


def check_outputs(
    folder: Path, names: Collection[str], inputs: Sequence[Path], kind: str | None = None
) -> None:
    """Refuse now, and without leaving a trace, whatever would stop `write_outputs` later."""
    with _explained(folder):
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not existing.is_dir():
            raise ValueError(f"'{existing}' is not a folder: choose another --out.")
        # Only an attempt tells: permissions say nothing of read-only disks or overlong names.
        # On Windows, tempfile would try new names almost for ever in a folder that denies writing.
        (trial := existing / f"{_HIDDEN}{secrets.token_hex(4)}").mkdir()
        try:
            for part in {*folder.relative_to(existing).parts} - {os.pardir}:
                (trial / part).mkdir()
        finally:
            shutil.rmtree(trial)
        if folder.resolve().is_dir():  # "new/../old" does not exist until "new" has been made.
            with SoftFileLock(folder.resolve() / _LOCK, timeout=_LOCK_SECONDS):
                _replaceable(folder, names, inputs, kind)


def write_outputs(
    folder: Path, contents: Mapping[str, bytes], inputs: Sequence[Path], kind: str | None = None
) -> None:
    """Write each file, such as "figures/roc.png". After any failure, the earlier ones are intact.

    With a `kind`, "study" or "validation", the files replace the folder's whole earlier set, which
    must be of that kind. Without one, they replace only the files of the same names.
    """
    check_outputs(folder, contents, inputs, kind)
    if kind:
        checksums = {name: _checksum(content) for name, content in contents.items()}
        manifest = json.dumps({"kind": kind, "sha256": checksums}, indent=2) + "\n"
        contents = {MANIFEST: manifest.encode(), **contents}
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with (
            SoftFileLock(folder / _LOCK, timeout=_LOCK_SECONDS),
            tempfile.TemporaryDirectory(prefix=_HIDDEN, dir=folder) as staging,
        ):
            earlier = _replaceable(folder, contents, inputs, kind)
            for name, content in contents.items():
                _stage(Path(staging, name), content, like=folder / name)
            _swap(folder, Path(staging), list(contents), earlier)


def _replaceable(
    folder: Path, names: Collection[str], inputs: Sequence[Path], kind: str | None
) -> list[str]:
    """The files that must make way for the new set. Raise a ValueError if one of them must stay."""
    root = folder.resolve()
    earlier_kind, checksums = _earlier_set(root) if kind else (None, {})
    affected = dict.fromkeys([*names, *checksums, *([MANIFEST] if kind else [])])
    for name in affected:
        path = root / name
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            problem = "is an input, and would be overwritten"
        elif path.is_symlink() or path.parent.resolve() != path.parent:
            problem = "is a link to another file, or is in a linked folder"
        elif path.is_dir():
            problem = "is a folder, where a file must go"
        elif any(parent.is_file() for parent in path.parents):
            problem = "cannot be written, because a file has the name of its folder"
        elif not path.exists():
            continue
        elif not (path.is_file() and os.access(path, os.W_OK)):
            problem = "is not a file that may be replaced"
        elif earlier_kind not in (None, kind):
            problem = f"belongs to a {earlier_kind}, and a {kind} needs a folder of its own"
        elif kind is None or name in (*MAIN_FILES, MANIFEST):
            continue
        elif checksums.get(name) != _checksum(path.read_bytes()):
            problem = "was edited, or was not written by roclib, so it cannot be replaced"
        else:
            continue
        raise ValueError(f"'{folder / name}' {problem}: choose another --out.")
    return [name for name in affected if (root / name).exists()]


def _earlier_set(folder: Path) -> tuple[str | None, dict[str, str]]:
    """The kind of set that the folder holds, and the checksums of its files."""
    if not (path := folder / MANIFEST).is_file():
        found = {name for name in MAIN_FILES if (folder / name).exists()}
        return "study" if found - {"model.json"} else None, {}
    with suppress(ValueError, RecursionError):
        match json.loads(path.read_bytes()):
            case {"kind": str(kind), "sha256": dict(checksums)} if all(
                folder in (folder / name).parents and os.pardir not in Path(name).parts
                for name in checksums
            ):
                return kind, checksums
    raise ValueError(f"'{path}' is damaged. Remove the earlier results, or choose another --out.")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _stage(path: Path, content: bytes, like: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # Some disks report that they are full only at this point.
    if like.exists():
        shutil.copymode(like, path)  # A file that was made private stays so.


def _swap(folder: Path, staging: Path, new: list[str], earlier: list[str]) -> None:
    if len({*new, *earlier}) == 1:
        _move(staging / new[0], folder / new[0])
        return
    # Every old file leaves before a new one comes, so not even a killed process can mix them.
    backup = Path(tempfile.mkdtemp(prefix=f"{_HIDDEN}earlier-", dir=folder))
    try:
        for name in sorted(earlier, key=lambda name: name == MANIFEST):
            _move(folder / name, backup / name)
        for name in new:
            _move(staging / name, folder / name)
    except BaseException:
        for name in new:
            if not (staging / name).exists():
                (folder / name).unlink()
        for name in earlier:
            if (backup / name).exists():
                _move(backup / name, folder / name)
        shutil.rmtree(backup)
        raise
    finally:
        subfolders = {parent for name in (*new, *earlier) for parent in Path(name).parents[:-1]}
        for subfolder in sorted(subfolders, reverse=True):
            with suppress(OSError):
                (folder / subfolder).rmdir()  # This removes only an empty folder.
    shutil.rmtree(backup)


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    os.replace(source, destination)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise ValueError(
            f"Another run is writing to '{folder}'. If none is, delete '{folder / _LOCK}'."
        ) from None
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise ValueError(f"Cannot write to '{folder}' ({cause}): check --out.") from error
