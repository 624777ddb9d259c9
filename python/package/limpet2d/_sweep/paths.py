"""Parameter paths, such as `mines[*].fuse`, and the places in a scene's tables that they mean."""

import difflib
import functools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from .. import _native

Tables = dict[str, Any]
Place = tuple[str | int, ...]

_STEP = re.compile(r"\.([A-Za-z_]\w*)|\[(\d+|\*)\]")


def resolve(tables: Tables, path: str) -> list[Place]:
    """Returns the places that `path` means, or raises a ValueError that says what is wrong."""
    try:
        place, rest = _start(tables, path)
        value: Any = tables
        schema = _schema()
        for step in place:
            value = value[step]
            schema = _part(schema, "items") if isinstance(step, int) else _keys(schema)[step]
        return list(_walk(value, schema, place, _steps(rest)))
    except ValueError as error:
        raise ValueError(f"parameter `{path}`: {error}") from None


def assign(tables: Any, place: Place, value: Any) -> Any:
    """Returns `tables` with `value` at `place`, copying only what lies on the way there."""
    if not place:
        return value
    step, rest = place[0], place[1:]
    if isinstance(step, int):
        return [*tables[:step], assign(tables[step], rest, value), *tables[step + 1 :]]
    tables = tables or {}
    return {**tables, step: assign(tables.get(step), rest, value)}


def nearest(word: str, known: Iterable[str]) -> str:
    """Returns the end of a message that suggests the word of `known` that is most like `word`."""
    return "".join(
        f"; the nearest is `{near}`" for near in difflib.get_close_matches(word, known, 1, 0)
    )


def _start(tables: Tables, path: str) -> tuple[Place, str]:
    """Splits off the name that a path starts with, if it does not start with a key."""
    first = re.split(r"[.\[]", path)[0]
    if first in _keys(_schema()):
        return (), f".{path}"
    named = {
        thing["name"]: (key, index)
        for key, things in tables.items()
        if isinstance(things, list)
        for index, thing in enumerate(things)
        if thing.get("name") is not None
    }
    # A name may hold dots itself.
    fitting = [name for name in named if f"{path}.".startswith((f"{name}.", f"{name}["))]
    if not fitting:
        hint = nearest(first, [*_keys(_schema()), *named])
        raise ValueError(f"`{first}` is neither a key of a scene nor a name in this one{hint}")
    name = max(fitting, key=len)
    return named[name], path[len(name) :]


def _steps(text: str) -> list[str | int]:
    if _STEP.sub("", text):
        raise ValueError("is not a path such as `world.hz`, `ball.spin` or `mines[0].fuse`")
    return [key or (index if index == "*" else int(index)) for key, index in _STEP.findall(text)]


def _walk(value: Any, schema: Tables, place: Place, steps: list[str | int]) -> Iterator[Place]:
    if not steps:
        yield place
        return
    step, here = steps[0], _describe(place)
    if isinstance(step, str) and step != "*":
        keys = _keys(schema)
        if not keys and isinstance(value, list):
            raise ValueError(f"`{here}` is a list, so `[0]` or `[*]` must follow it")
        if step not in keys:
            raise ValueError(f"`{here}` has no key `{step}`{nearest(step, keys)}")
        yield from _walk((value or {}).get(step), keys[step], (*place, step), steps[1:])
        return
    if not isinstance(value, list) or not value:
        raise ValueError(f"the scene has no list of items at `{here}`; vary `{here}` as a whole")
    if isinstance(step, int) and step >= len(value):
        raise ValueError(f"`{here}` ends at [{len(value) - 1}]")
    for index in [step] if isinstance(step, int) else range(len(value)):
        yield from _walk(value[index], _part(schema, "items"), (*place, index), steps[1:])


def _describe(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)[1:]


@functools.cache
def _schema() -> Tables:
    schema: Tables = json.loads(_native.schema())
    return schema


def _keys(schema: Tables) -> Tables:
    return _part(schema, "properties")


def _part(schema: Tables, keyword: str) -> Tables:
    """A keyword of a JSON Schema, wherever references and alternatives have put it."""
    if "$ref" in schema:
        return _part(_schema()["$defs"][schema["$ref"].rsplit("/")[-1]], keyword)
    found = (_part(choice, keyword) for choice in schema.get("anyOf", ()))
    return schema.get(keyword) or next(filter(None, found), {})
