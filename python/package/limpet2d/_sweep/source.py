"""What a sweep's variants are made from: tables, a finished scene, or a function."""

import inspect
import json
import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import _json, _native
from .._scene import Scene
from . import paths
from .fingerprint import file_digest

SceneLike = (
    str | os.PathLike[str] | Mapping[str, Any] | Scene | Callable[..., Mapping[str, Any] | Scene]
)

# The keys of `world` that can still be changed once a scene has been made.
_SETTINGS = [f"world.{key}" for key in ("gravity", "hz", "substeps", "sleep", "max_speed")]


class Source(ABC):
    """Makes variants. It can be pickled."""

    @abstractmethod
    def build(self, values: Mapping[str, Any], seed: int) -> Scene:
        """Makes one variant."""

    @abstractmethod
    def identity(self) -> object:
        """Returns what decides its variants, for a fingerprint."""

    @abstractmethod
    def reads_files(self, values: Mapping[str, Any], seed: int) -> bool:
        """Returns whether a variant needs files, which another machine may not have."""


def source_of(scene: SceneLike, names: Sequence[str], *, many_seeds: bool) -> Source:
    """Returns the source for `scene`, once it is known to load and to have these parameters."""
    if callable(scene):
        return _Function(scene, names)
    source: Source
    if isinstance(scene, Scene):
        base, source = scene, _Finished(scene, names)
    elif isinstance(scene, Mapping):
        base = Scene(scene)
        source = _Tables(_json.plain(scene), Path(), base.files, names)
    else:
        base = Scene.load(scene)
        text = _native.tables(base.files[0]) if base.files else None
        if text is None:
            source = _Finished(base, names)
        else:
            source = _Tables(json.loads(text), base.files[0].parent, base.files[1:], names)
    if many_seeds and not base.ids("emitters").size and not any("emitters" in n for n in names):
        warnings.warn(
            "seeds change only what emitters fire, and this scene has none; "
            "to vary anything else by seed, pass a function that makes the scene",
            stacklevel=3,
        )
    return source


def names_file(values: object) -> bool:
    """Returns whether tables have a key that names a file."""
    if isinstance(values, Mapping):
        return any(key.split(".")[-1] == "file" or names_file(it) for key, it in values.items())
    return isinstance(values, list | tuple) and any(map(names_file, values))


class _Tables(Source):
    """A dict, or the tables of a JSON or TOML file."""

    def __init__(
        self, tables: paths.Tables, folder: Path, files: Sequence[Path], names: Sequence[str]
    ) -> None:
        self.tables, self.folder = tables, folder
        self.included = [file_digest(file) for file in files]
        self.places = {name: paths.resolve(tables, name) for name in names}
        owners: dict[paths.Place, str] = {}
        every = [(place, name) for name in names for place in self.places[name]]
        for place, name in sorted(every, key=lambda each: len(each[0])):
            for length in range(len(place) + 1):
                if other := owners.get(place[:length]):
                    raise ValueError(f"parameters `{other}` and `{name}` set the same value")
            owners[place] = name

    def build(self, values: Mapping[str, Any], seed: int) -> Scene:
        tables = self.tables
        for name, value in values.items():
            for place in self.places[name]:
                tables = paths.assign(tables, place, value)
        return _reseeded(Scene._from_tables(tables, self.folder), seed)

    def identity(self) -> object:
        return json.dumps(self.tables, sort_keys=True), self.included

    def reads_files(self, values: Mapping[str, Any], seed: int) -> bool:
        return bool(self.included) or names_file(values)


class _Finished(Source):
    """A built-in scene, a Tiled map or a `Scene`, none of which has tables."""

    def __init__(self, scene: Scene, names: Sequence[str]) -> None:
        self.snapshot = scene.snapshot()
        for name in names:
            if name not in _SETTINGS:
                raise ValueError(
                    f"parameter `{name}`: a built-in scene, a Tiled map or a Scene has only "
                    f"{', '.join(_SETTINGS)}; to vary more, pass a scene file, a dict, or a "
                    "function that makes the scene"
                )

    def build(self, values: Mapping[str, Any], seed: int) -> Scene:
        scene = Scene.restore(self.snapshot)
        if values:
            scene.configure(**{name.removeprefix("world."): it for name, it in values.items()})
        return _reseeded(scene, seed)

    def identity(self) -> object:
        return self.snapshot

    def reads_files(self, values: Mapping[str, Any], seed: int) -> bool:
        return False


class _Function(Source):
    """A function of the seed and the parameters."""

    def __init__(
        self, make: Callable[..., Mapping[str, Any] | Scene], names: Sequence[str]
    ) -> None:
        self.make = make
        self.has_files: bool | None = None
        signature = inspect.signature(make)
        given = dict.fromkeys(["seed", *names])
        try:
            # This finds a misspelt name, which `bind` would report as a missing one.
            signature.bind_partial(**given)
            signature.bind(**given)
        except TypeError as error:
            raise ValueError(
                f"the scene's function takes {signature}, but is called with the keywords "
                f"{', '.join(given)}: {error}"
            ) from None

    def build(self, values: Mapping[str, Any], seed: int) -> Scene:
        made = self.make(seed=seed, **values)
        if not isinstance(made, Scene | Mapping):
            returned = type(made).__name__
            raise TypeError(f"the scene's function must return a dict or a Scene, not a {returned}")
        return made if isinstance(made, Scene) else Scene(made)

    def identity(self) -> object:
        return self.make

    def reads_files(self, values: Mapping[str, Any], seed: int) -> bool:
        # Only making a variant can tell, and making each here would leave the cluster idle.
        if self.has_files is None:
            self.has_files = bool(self.build(values, seed).files)
        return self.has_files


def _reseeded(scene: Scene, seed: int) -> Scene:
    scene._run.add_to_seeds(seed << 32)
    return scene
