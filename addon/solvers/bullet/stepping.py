"""Runs a Shot in Blender's rigid body world."""

from collections.abc import Callable, Generator

import numpy as np

from ...ragdoll.model.course import Clip, Course
from ...ragdoll.model.shot import Shot
from ...ragdoll.model.take import Run
from ...ragdoll.run.engine import Engine
from ...ragdoll.run.frames import play
from .overlap import Overlap
from .scenery import Scenery
from .touches import Touches
from .world import World


def run(shot: Shot) -> Run:
    return play(shot, _prepare)


def _prepare(
    shot: Shot, pinnable: list[list[int]], _ties: object
) -> Generator[float, None, Callable[[Shot], Engine]]:
    """Look at the animation: from each frame to the next, whether it meets anything."""
    scenery, clips = Scenery(shot.colliders), [Clip.animation(c, shot.fps) for c in shot.characters]
    overlaps = [Overlap(clip, scenery) for clip in clips]
    touches = Touches(shot.characters, overlaps, scenery)
    is_barred = np.zeros(shot.frame_count - 1, bool)
    for frame in range(len(is_barred)):
        colliders = scenery.places(frame, 2)
        cast = zip(overlaps, clips, strict=True)
        shapes = [overlap.survey(Course(clip, frame), colliders) for overlap, clip in cast]
        is_barred[frame] = touches.is_anything_near(shapes, colliders)
        yield frame / len(is_barred)
    for overlap in overlaps:
        is_barred |= overlap.conclude()
    is_barred[:-1] |= is_barred[1:].copy()
    return lambda directed: World(directed, scenery, overlaps, ~is_barred, pinnable)
