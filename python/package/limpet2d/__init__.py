"""A 2D simulation framework with sticky mines, swept projectiles and wrapping ropes."""

from ._native import SceneError, __version__
from ._scene import EVENT_KINDS, Scene, SceneWarning
from ._sweep import sweep, variant

__all__ = ["EVENT_KINDS", "Scene", "SceneError", "SceneWarning", "__version__", "sweep", "variant"]
