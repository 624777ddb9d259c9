"""Digests of values and functions that stay the same from one process to the next.

A pickle will not do: it holds line numbers and the order of sets, and only the name of a function
that can be imported.
"""

import dis
import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from .._scene import Scene

# What Python notes about a class or a module, which does not change what it does.
_BOOKKEEPING = frozenset(
    "__builtins__ __cached__ __dataclass_fields__ __dict__ __doc__ __file__ __firstlineno__ "  # noqa: SIM905
    "__loader__ __path__ __slotnames__ __spec__ __warningregistry__ __weakref__ _abc_impl".split()
)


class Fingerprint:
    """The digest of a value, with the user's own code and data that it refers to."""

    def __init__(self, value: object) -> None:
        self.modules: set[ModuleType] = set()
        """The user's own modules that it needs."""
        self._open: list[int] = []
        self._known: dict[int, tuple[object, str]] = {}
        self.digest = self._of(value)

    def _of(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return _digest(repr(value).encode())
        if isinstance(value, bytes | bytearray):
            return _digest(b"b" + value)
        if id(value) in self._open:
            return f"cycle {self._open[::-1].index(id(value))}"
        if id(value) not in self._known:
            self._open.append(id(value))
            parts = [type(value).__name__, *map(self._of, self._parts(value))]
            self._open.pop()
            # Holding the value keeps its id from being used again.
            self._known[id(value)] = value, _digest(" ".join(parts).encode())
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Iterator[object]:
        if type(value) in (list, tuple):
            yield from value
        elif type(value) in (dict, MappingProxyType):
            yield from value.items()
        elif type(value) in (set, frozenset):
            yield from sorted(map(self._of, value))
        elif isinstance(value, Scene):
            yield value.snapshot()
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
            yield value.co_exceptiontable
        elif isinstance(value, FunctionType):
            yield from self._function(value)
        elif isinstance(value, ModuleType):
            yield value.__name__
            yield self._is_own(value.__name__) and _members(value)
        elif isinstance(value, type):
            yield from (value.__module__, value.__qualname__)
            yield self._is_own(value.__module__) and (value.__bases__, _members(value))
        elif isinstance(value, property):
            yield from (value.fget, value.fset)
        elif isinstance(value, functools.cached_property):
            yield value.func
        elif isinstance(value, classmethod) or (callable(value) and hasattr(value, "__wrapped__")):
            yield value.__wrapped__
        else:
            yield from _state(value)

    def _function(self, function: FunctionType) -> Iterator[object]:
        codes = list(_nested(function.__code__))
        attributes = {name for code in codes for name in code.co_names}
        used = [_contents(cell) for cell in function.__closure__ or ()]
        if self._is_own(function.__globals__.get("__name__", "")):
            yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
            for instruction in (each for code in codes for each in dis.get_instructions(code)):
                if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    used.append(function.__globals__.get(instruction.argval))
                elif instruction.opname == "IMPORT_NAME":
                    yield _own_source(instruction.argval)
        else:
            yield from (function.__module__, function.__qualname__)
        for value in used:
            # Of a module, only what the function names can matter.
            if isinstance(value, ModuleType) and self._is_own(value.__name__):
                yield {key: item for key, item in _members(value).items() if key in attributes}
            else:
                yield value

    def _is_own(self, name: str) -> bool:
        """Whether a module is the user's own, and not one of Python's or an installed one."""
        module = sys.modules.get(name)
        if module is None or name == "__main__":
            return True
        file = getattr(module, "__file__", None)
        if file is None or _is_installed(file):
            return False
        self.modules.add(module)
        return True


def file_digest(path: str | Path) -> str | None:
    """Returns the digest of a file's bytes, or None if it cannot be read."""
    try:
        return _digest(Path(path).read_bytes())
    except OSError:
        return None


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _members(owner: type | ModuleType) -> dict[str, object]:
    return {key: value for key, value in vars(owner).items() if key not in _BOOKKEEPING}


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # The variable has not been set.
        return None


def _state(value: object) -> list[object]:
    """What pickling would keep. An open file or a lock has nothing."""
    try:
        reduced = value.__reduce_ex__(4)
    except Exception:
        return []
    if isinstance(reduced, str):
        return [reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _own_source(name: str) -> str | None:
    """The digest of the file of a module that a function imports, if it is the user's own."""
    try:
        top = importlib.util.find_spec(name.partition(".")[0])
        if top is None or (top.origin and (not top.has_location or _is_installed(top.origin))):
            return None
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    return file_digest(spec.origin) if spec and spec.origin else None


@functools.cache
def _is_installed(file: str) -> bool:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    folders.append(str(Path(__file__).parents[1]))
    path = Path(file).resolve()
    is_inside = any(path.is_relative_to(Path(folder).resolve()) for folder in folders)
    return is_inside or "site-packages" in path.parts
