"""Shortcuts for stunts: blasts, and physics for a part of the shot."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..errors import SinewError
from ..ragdoll.model.shot import SWITCH_TIME
from ..ragdoll.planning.landing import landing_frames
from ..scene import cast
from ..scene.timing import frame_rate, key_times
from ..scene.write.bone_keys import key_over
from ..settings.blast import BlastSettings
from .setup import scene_of

_FEWEST_FRAMES = 3  # to leave the animation, and to get back


def add_blast(
    location: Sequence[float],
    frame: int,
    speed: float = 8.0,
    radius: float = 4.0,
    scene: Scene | None = None,
) -> Object:
    """Add an empty that, at `frame`, throws the characters and props within `radius` outward."""
    most = BlastSettings.bl_rna.properties["speed"].hard_max  # type: ignore[attr-defined]
    if np.shape(location) != (3,) or not np.isfinite(location).all():
        raise SinewError(f"A blast cannot be at {location}. Give a place such as (0, -2, 0)")
    if not 0 <= speed <= most:
        raise SinewError(f"A blast cannot have a speed of {speed}. Use 0 to {most:.0f} m/s")
    if not 0 < radius < np.inf:
        raise SinewError(f"A blast cannot have a radius of {radius}. Use more than 0")
    if not float(frame).is_integer():
        raise SinewError(f"A blast cannot go off at frame {frame}. Use a whole frame")
    empty = bpy.data.objects.new("Blast", None)
    empty.empty_display_type, empty.location = "SPHERE", location
    blast = settings.of(empty).blast
    blast.is_blast, blast.frame, blast.speed, blast.radius = True, int(frame), speed, radius
    (scene or bpy.context.scene).collection.objects.link(empty)  # type: ignore[union-attr]
    return empty


def physics_between(armature: Object, first: int, last: int) -> None:
    """Key Blend, so that the character leaves its animation at `first` and is back at `last`."""
    source = cast.source_of(armature)
    if not (settings.of(source).is_character or settings.of(source).is_prop):
        raise SinewError(f'"{source.name}" is not a character. Select an armature and press Set Up')
    if last - first < _FEWEST_FRAMES:
        raise SinewError(
            f"Frames {first} to {last} are too few for physics. Set the end further after the start"
        )
    scene = scene_of(source)
    fps = frame_rate(scene)
    landing = landing_frames(last - first, fps)
    leaving = min(round(SWITCH_TIME * fps), landing)
    times = key_times(scene, [first, first + leaving, last - landing, last]).tolist()
    key_over(source, "sinew.blend", dict(zip(times, (0, 1, 1, 0), strict=True)))
