"""The finished rows of a sweep, on disk: a line of JSON that says whose they are, then one each."""

import contextlib
import functools
import io
import json
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs

from .fingerprint import Fingerprint, file_digest
from .job import Outcome

_MARK = b'{"limpet2d_sweep": 1, '
Header = dict[str, str | int | None]


class Store:
    """An open store. Lines are only ever added, so a crash can spoil none but the last."""

    def __init__(self, file: BinaryIO, header: Header) -> None:
        self._file = file
        self.rows: dict[str, Outcome] = {}
        """The rows that it held, but for those whose files have changed since."""
        first_line = json.dumps({"limpet2d_sweep": 1, **header}).encode()
        file.seek(0)
        start = file.readline(1 << 12).removeprefix(b"\xef\xbb\xbf")
        if first_line.startswith(start):
            file.truncate(0)
            self._write(first_line)
            return
        _check(file.name, start, header)
        digest = functools.cache(file_digest)
        line = start
        for line in file:
            # A line that was cut short is not JSON, and its run is done again.
            with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
                row = json.loads(line)
                if all(digest(path) == was for path, was in row["files"].items()):
                    self.rows[row["key"]] = Outcome(dict(row["measures"]), row["hash"])
        if not line.endswith(b"\n"):
            self._write(b"")

    def add(self, key: str, outcome: Outcome) -> None:
        """Keeps a row. One with an error is left out, so that it is tried again."""
        if outcome.error is None:
            row = {"measures": outcome.measures, "hash": outcome.hash, "files": outcome.files}
            self._write(json.dumps({"key": key, **row}).encode())

    def _write(self, line: bytes) -> None:
        self._file.write(line + b"\n")
        self._file.flush()


@contextlib.contextmanager
def open_store(path: str | os.PathLike[str] | None, header: Header) -> Iterator[Store]:
    """Opens the store at `path`, or one in the user's cache that lasts until the sweep ends."""
    if path is not None:
        if Path(path).exists() and not Path(path).is_file():
            raise ValueError(f"{path}: a store must be an ordinary file")
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with Path(path).open("a+b") as file:
            yield Store(file, header)
        return
    cached = platformdirs.user_cache_path("limpet2d") / f"{Fingerprint(header).digest}.jsonl"
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        opened: BinaryIO = cached.open("a+b")
    except OSError as error:
        warnings.warn(f"this sweep cannot be resumed without a `store`: {error}", stacklevel=4)
        opened = io.BytesIO()
    with opened:
        yield Store(opened, header)
    with contextlib.suppress(OSError):
        cached.unlink()


def _check(path: str, line: bytes, header: Header) -> None:
    try:
        stored = json.loads(line) if line.startswith(_MARK) else None
    except ValueError:
        stored = None
    if stored is None:
        raise ValueError(f"{path}: is not the store of a sweep")
    if changed := [key for key, value in header.items() if stored.get(key) != value]:
        raise ValueError(
            f"{path}: holds the rows of a sweep that differs in its {' and '.join(changed)}; "
            "delete it, or name another store"
        )
