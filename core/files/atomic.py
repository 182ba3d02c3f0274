"""Files that are replaced whole or not at all, and that only their owner can read."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.errors import InputError

PARTIAL = ".genecase-partial"


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A stream whose bytes take the place of `path` once they are all safely on the disk."""
    with _explained(path):
        target = _regular(path)
        descriptor, partial = tempfile.mkstemp(PARTIAL, ".", target.parent)
        try:
            with os.fdopen(descriptor, "wb") as stream:
                yield stream
                stream.flush()
                os.fsync(descriptor)
            Path(partial).replace(target)
        finally:
            Path(partial).unlink(missing_ok=True)
    with suppress(OSError):  # Windows and some network drives cannot sync a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def check_writable(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse now, before any long work, a path that `replacing` would fail on or should spare."""
    with _explained(path):
        target = _regular(path)
        if target.exists() and any(Path(one).exists() and target.samefile(one) for one in inputs):
            raise InputError(f"{path} is one of the input files. Choose another path to write to.")
        tempfile.TemporaryFile(dir=target.parent).close()


def _regular(path: str | Path) -> Path:
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another path.")
    return target


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path} ({error.strerror or error}). Nothing was changed. "
            "Check that the folder exists, is yours and has room."
        ) from None
