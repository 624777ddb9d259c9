"""A scene, and all that can be done with one."""

import json
import math
import os
import threading
import warnings
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self, SupportsIndex, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _json, _native
from ._arrays import Table
from ._checks import whole

EVENT_KINDS: tuple[str, ...] = tuple(_native.event_kinds())
"""Every kind of event that `Scene.step` can return."""

MAX_STEPS = 2**63 - 1
MAX_EVENTS = 20_000_000
MAX_SIDE = 8192

Thing = str | SupportsIndex
"""A name or an id."""
Things = Thing | Iterable[Thing]
Ids = NDArray[np.int64]


class SceneWarning(UserWarning):
    """Something in a scene that was passed over, approximated or set aside."""


class Filter(TypedDict, total=False):
    """What a query sees."""

    mask: int
    exclude: Thing
    sensors: bool
    kind: Literal["static", "kinematic", "dynamic"]
    one_way: bool


class Scene:
    """A world of bodies, projectiles, mines and ropes, with its simulation and its script.

    A thing is given by its name or its id. A call that raises an error for its arguments has
    changed nothing. Calls from several threads take turns. Copies and pickles go on bit for bit.
    """

    def __init__(self, tables: Mapping[str, Any] | None = None) -> None:
        """Makes a scene from what a scene file would hold, or an empty one.

        Maps and pictures are found from the current folder.
        """
        if tables is not None and not isinstance(tables, Mapping):
            hint = "; `Scene.load` takes a path" if isinstance(tables, str | os.PathLike) else ""
            raise TypeError(f"a scene is made from a dict, not a {type(tables).__name__}{hint}")
        self._begin(_native.Run.build(_json.encode(tables or {}), Path()))

    @classmethod
    def load(cls, scene: str | os.PathLike[str]) -> Self:
        """Loads a JSON or TOML scene or a Tiled map, or else the built-in scene of that name."""
        return cls.__new__(cls)._begin(_native.Run.open(os.fsdecode(scene)))

    @classmethod
    def restore(cls, snapshot: bytes) -> Self:
        """Goes on from a snapshot that you trust, such as the file of `limpet2d run --save`."""
        return cls.__new__(cls)._begin(_native.Run.restore(bytes(memoryview(snapshot))))

    @classmethod
    def _from_tables(cls, tables: Mapping[str, Any], folder: Path) -> Self:
        return cls.__new__(cls)._begin(_native.Run.build(_json.encode(tables), folder))

    def _begin(self, run: _native.Run) -> Self:
        self._run, self._lock, self._warned = run, threading.RLock(), 0
        self._threads: int | None = None
        _scenes[id(self)] = self
        self._warn_of_tables(stacklevel=4)
        return self

    def _warn_of_tables(self, stacklevel: int = 3) -> None:
        for warning in self._run.build_warnings(self._warned):
            self._warned += 1
            warnings.warn(warning, SceneWarning, stacklevel)

    @overload
    def step(self, n: SupportsIndex = 1) -> None: ...
    @overload
    def step(self, n: SupportsIndex = 1, *, events: str) -> Table: ...
    @overload
    def step(
        self, n: SupportsIndex = 1, *, events: list[str] | tuple[str, ...]
    ) -> dict[str, Table]: ...
    def step(
        self, n: SupportsIndex = 1, *, events: str | Iterable[str] | None = None
    ) -> Table | dict[str, Table] | None:
        """Takes `n` steps, without the GIL. Ctrl-C stops it between two of them.

        Given a kind of event, it returns those of all the steps, as a dict of columns. Given a
        list of kinds, it returns a dict with such a table for each.
        """
        left = whole("n", n, 0, MAX_STEPS)
        log = None
        if events is not None:
            log = _native.Log([events] if isinstance(events, str) else list(events))
        with self._lock:
            while left:
                left -= self._run.step(left, log)
                for warning in self._run.step_warnings():
                    warnings.warn(warning, SceneWarning, stacklevel=2)
                if log and left and log.rows() > MAX_EVENTS:
                    raise MemoryError(
                        f"stopped after step {self.total_steps}, past the limit of "
                        f"{MAX_EVENTS:,} events in a call; take fewer steps at a time"
                    )
        if log is None:
            return None
        tables = {kind: _arrays.table(columns) for kind, columns in log.take().items()}
        return tables[events] if isinstance(events, str) else tables

    def report(self) -> dict[str, Any]:
        """Returns what `limpet2d run --json` prints."""
        with self._lock:
            report: dict[str, Any] = json.loads(self._run.report())
        return report

    def hash(self) -> str:
        """Returns 16 hexadecimal digits that digest the state, the same on any machine."""
        with self._lock:
            return self._run.hash()

    def snapshot(self) -> bytes:
        """Returns the whole state, for `Scene.restore` or `limpet2d run --resume`."""
        with self._lock:
            return self._run.snapshot()

    @property
    def total_steps(self) -> int:
        """How many steps it has taken since it began."""
        with self._lock:
            return self._run.total_steps()

    @property
    def planned_steps(self) -> int:
        """How many steps it asks to be run for: `steps`, of its `world`."""
        with self._lock:
            return self._run.planned_steps()

    @property
    def time(self) -> float:
        """Simulated seconds since it began."""
        with self._lock:
            return self._run.time()

    @property
    def files(self) -> list[Path]:
        """The files that it was read from. A copy has none."""
        with self._lock:
            return self._run.files()

    @property
    def threads(self) -> int:
        """How many threads it uses: at first, one for each core. Results do not depend on it."""
        with self._lock:
            return self._run.threads

    @threads.setter
    def threads(self, count: int) -> None:
        with self._lock:
            self._run.threads = self._threads = whole("threads", count, 1, 256)

    def configure(
        self,
        *,
        gravity: ArrayLike | None = None,
        hz: float | None = None,
        substeps: int | None = None,
        sleep: bool | None = None,
        max_speed: float | None = None,
    ) -> None:
        """Changes those keys of its `world` that are given."""
        changes = {
            "gravity": None if gravity is None else _arrays.point("gravity", gravity),
            "hz": hz,
            "substeps": None if substeps is None else whole("substeps", substeps, 1, 256),
            "sleep": sleep,
            "max_speed": max_speed,
        }
        with self._lock:
            self._run.configure(_json.encode(changes))

    def id(self, name: str) -> int:
        """Returns the id of a name."""
        with self._lock:
            return self._run.id(name)

    def names(self) -> dict[int, str]:
        """Returns the name of each id that has one, even if it has been removed."""
        with self._lock:
            return dict(self._run.names())

    def ids(self, kind: str) -> Ids:
        """Returns the ids of all the things of a kind.

        That is `bodies`, `projectiles`, `mines`, `joints`, `ropes`, `emitters` or `characters`.
        """
        with self._lock:
            return np.frombuffer(self._run.ids(kind), np.int64)

    def state(self, thing: Thing) -> dict[str, Any] | None:
        """Returns one thing as the report has it, or None if it has been removed."""
        with self._lock:
            state: dict[str, Any] | None = json.loads(self._run.state(self._one(thing)))
        return state

    def read(self, property: str, things: Things) -> NDArray[np.float32]:
        """Returns a new array of a property, such as `position`, with a row for each thing.

        For a single name or id it returns the row alone.
        """
        width = _native.width(property)
        with self._lock:
            ids = _arrays.ids(things, self._run.id)
            values = np.frombuffer(self._run.read(property, ids.tobytes()), np.float32)
        return values.reshape((*ids.shape, width) if width > 1 else ids.shape)[()]

    def write(self, property: str, things: Things, values: ArrayLike) -> None:
        """Sets a property, from a row for each thing or from one value for all."""
        with self._lock:
            ids = _arrays.ids(things, self._run.id)
            rows = _arrays.rows(property, values, ids.size, _native.width(property))
            self._run.write(property, ids.tobytes(), rows)

    @overload
    def spawn(self, kind: str, table: Mapping[str, Any]) -> int: ...
    @overload
    def spawn(self, kind: str, table: list[Any] | tuple[Mapping[str, Any], ...]) -> Ids: ...
    @overload
    def spawn(self, kind: str, table: Mapping[str, Any], columns: Mapping[str, Any]) -> Ids: ...
    def spawn(
        self,
        kind: str,
        table: Mapping[str, Any] | Iterable[Mapping[str, Any]],
        columns: Mapping[str, Any] | None = None,
    ) -> int | Ids:
        """Adds `bodies`, `projectiles`, `mines`, `joints`, `ropes` or `emitters`.

        A table is as in a scene file, but may hold an id in place of a name. One table gives an
        id, and a list of them an array. With `columns`, it spawns a copy of the table for each
        row: a column is a place such as `position` or `shapes[0].circle`, with its values.
        """
        with self._lock:
            if columns is not None:
                spawned = self._spawn_rows(kind, table, columns)
            else:
                tables = [table] if isinstance(table, Mapping) else list(table)
                spawned = self._run.spawn(kind, _json.encode(tables))
            self._warn_of_tables()
        ids = np.frombuffer(spawned, np.int64)
        return int(ids[0]) if columns is None and isinstance(table, Mapping) else ids

    def _spawn_rows(self, kind: str, table: object, columns: Mapping[str, Any]) -> bytearray:
        if not isinstance(table, Mapping):
            raise TypeError("`columns` go with one table, which holds what all rows share")
        found = {place: _arrays.column(place, it, self._run.id) for place, it in columns.items()}
        lengths = {place: length for place, (length, _, _) in found.items()}
        if len(set(lengths.values())) != 1:
            raise ValueError(f"there must be columns, all of one length, but they have {lengths}")
        arrays = [(place, form, data) for place, (_, form, data) in found.items()]
        return self._run.spawn_rows(kind, _json.encode(table), max(lengths.values()), arrays)

    def despawn(self, things: Things) -> None:
        """Removes things."""
        with self._lock:
            self._run.despawn(_arrays.ids(things, self._run.id).tobytes())

    def act(self, **entry: Any) -> None:
        """Does now what an entry of the script would, as in `act(impulse="ball", value=[0, 5])`."""
        with self._lock:
            self._run.act(_json.encode(entry))
            self._warn_of_tables()

    def blast(
        self, center: ArrayLike, radius: float, impulse: float, *, occlusion: bool = False
    ) -> None:
        """Sets off a blast in the next step. Its impulse, in N·s, falls to nothing at `radius`."""
        with self._lock:
            self._run.blast(_arrays.point("center", center), radius, impulse, occlusion)

    def rays(
        self, starts: ArrayLike, ends: ArrayLike, *, every: bool = False, **filter: Unpack[Filter]
    ) -> Table:
        """Returns the first hit of each ray that has one or, with `every`, its hit on each body.

        Rays may share one start, or one end. The column `query` is the index of the ray.
        """
        starts, ends = _arrays.points("starts", starts), _arrays.points("ends", ends)
        if len(starts) != len(ends) and 1 not in (len(starts), len(ends)):
            raise ValueError(f"there are {len(starts)} starts, but {len(ends)} ends")
        first, last = (points.tobytes() for points in np.broadcast_arrays(starts, ends))
        with self._lock:
            return _arrays.table(self._run.rays(first, last, every, _json.encode(filter)))

    def at_points(self, points: ArrayLike, **filter: Unpack[Filter]) -> Table:
        """Returns the bodies that each point is inside. `query` is the index of the point."""
        data = _arrays.points("points", points).tobytes()
        with self._lock:
            return _arrays.table(self._run.at_points(data, _json.encode(filter)))

    def nearest(
        self, points: ArrayLike, max_distance: float = math.inf, **filter: Unpack[Filter]
    ) -> Table:
        """Returns the surface nearest to each point that has one within `max_distance`."""
        data = _arrays.points("points", points).tobytes()
        with self._lock:
            return _arrays.table(self._run.nearest(data, max_distance, _json.encode(filter)))

    def near(
        self, shape: Mapping[str, Any], max_distance: float = 0, **filter: Unpack[Filter]
    ) -> Table:
        """Returns each shape within `max_distance` of `shape`, nearest first.

        `shape` is as in a scene file, with its `offset` and `angle` in the world.
        """
        with self._lock:
            found = self._run.near(_json.encode(shape), max_distance, _json.encode(filter))
        return _arrays.table(found)

    def cast(self, shape: Mapping[str, Any], travel: ArrayLike, **filter: Unpack[Filter]) -> Table:
        """Returns the first thing, if any, that `shape` touches as it moves by `travel`."""
        vector = _arrays.point("travel", travel)
        with self._lock:
            return _arrays.table(self._run.cast(_json.encode(shape), vector, _json.encode(filter)))

    def contacts(self, body: Thing) -> Table:
        """Returns where a body touched others in the last step."""
        with self._lock:
            return _arrays.table(self._run.contacts(self._one(body)))

    def png(
        self,
        size: tuple[int, int] = (800, 450),
        *,
        center: ArrayLike | None = None,
        width: float | None = None,
    ) -> bytes:
        """Returns a PNG picture of everything, or of `width` metres about `center`."""
        across, down = (whole("a side of `size`", side, 1, MAX_SIDE) for side in size)
        if (center is None) != (width is None):
            raise TypeError("`center` and `width` go together")
        view = None
        if center is not None and width is not None:
            if not 0 < width <= 1e9:
                raise ValueError(f"width is {width}, but must be above 0, and at most 1e9")
            view = _arrays.point("center", center), width
        with self._lock:
            return self._run.png((across, down), view)

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        kinds = ("bodies", "projectiles", "mines", "joints", "ropes", "emitters")
        counts = [f", {kind}: {count}" for kind in kinds if (count := len(self.ids(kind)))]
        return f"<Scene at step {self.total_steps}{''.join(counts)}>"

    def __getstate__(self) -> tuple[bytes, str, int | None, dict[str, Any]]:
        extra = {key: value for key, value in vars(self).items() if key not in _OWN_ATTRIBUTES}
        with self._lock:
            return self._run.snapshot(), self._run.tally, self._threads, extra

    def __setstate__(self, state: tuple[bytes, str, int | None, dict[str, Any]]) -> None:
        snapshot, tally, threads, extra = state
        self._begin(_native.Run.restore(snapshot))._run.tally = tally
        if threads is not None:
            self.threads = threads
        vars(self).update(extra)

    def _one(self, thing: Thing) -> int:
        ids = _arrays.ids(thing, self._run.id)
        if ids.ndim:
            raise TypeError("one name or id is needed, not a list")
        return int(ids)


_OWN_ATTRIBUTES = frozenset({"_run", "_lock", "_warned", "_threads"})
_scenes: weakref.WeakValueDictionary[int, Scene] = weakref.WeakValueDictionary()


class _Torn:
    """Stands for the lock of a scene that was forked in the middle of another thread's call."""

    def __enter__(self) -> None:
        raise RuntimeError("another thread was using this scene when the process forked")

    def __exit__(self, *error: object) -> None:
        pass


def _after_fork() -> None:
    for scene in list(_scenes.values()):
        if isinstance(scene._lock, _Torn):
            continue
        if scene._lock.acquire(blocking=False):
            scene._lock.release()
        else:
            vars(scene)["_lock"] = _Torn()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
