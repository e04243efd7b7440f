"""The scene's frames, units and gravity."""

import numpy as np
from bpy.types import Scene
from numpy.typing import ArrayLike

from .. import settings
from ..errors import SinewError
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.shot import EARTH_GRAVITY
from .evaluate.recording import Recording

GRAVITY = ("gravity", "use_gravity")  # the properties of a scene that make it


def frame_range(scene: Scene, allow_empty: bool = False) -> range:
    own = settings.of(scene)
    first, last = scene.frame_start, scene.frame_end
    if own.frames == "CUSTOM":
        first, last = own.frame_start, own.frame_end
    elif own.frames == "PREVIEW" and scene.use_preview_range:
        first, last = scene.frame_preview_start, scene.frame_preview_end
    if last <= first and not allow_empty:
        raise SinewError(
            f'The frame range of "{scene.name}" is empty: {first} to {last}.'
            " Set the end after the start"
        )
    return range(first, last + 1)


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def key_times(scene: Scene, frames: ArrayLike) -> Array:
    """Where the keys lie that the scene shows on `frames`: Time Stretching moves them."""
    return np.asarray(np.multiply(frames, scene.render.frame_map_old) / scene.render.frame_map_new)


def metres_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def gravity(scene: Scene, recording: Recording) -> Array:
    """The scene's gravity in metres a second²: (3,), or (frames, 3) if it changes.

    Blender keeps gravity in scene units, and leaves it at 9.81 when the unit scale changes. So the
    number counts as metres, unless it is nearer to Earth's as scene units.
    """
    raw = recording.track(scene, "gravity") * recording.track(scene, "use_gravity")[:, None]
    strength = max(float(np.linalg.norm(raw, axis=1).max()), 1e-30) / EARTH_GRAVITY
    scale = min(1.0, metres_per_unit(scene), key=lambda scale: abs(np.log(strength * scale)))
    return np.asarray(scale * (raw if (raw != raw[0]).any() else raw[0]))
