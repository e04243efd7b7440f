"""Outside a custom range of baked frames, the result plays the animation."""

from collections.abc import Generator, Sequence
from copy import copy

import numpy as np
from bpy.types import Object, Scene

from ... import settings
from ...ragdoll.maths.rotation import Array
from ..check.limits import MAX_BONE_FRAMES, MAX_FRAMES
from ..clips import is_extended
from ..evaluate.recording import Recording
from .skeleton import is_usable

_AT_HOME = 1e-3  # a prop whose matrix differs by less has not left its animation


def played_frames(scene: Scene, baked: Sequence[int], sources: list[Object]) -> Sequence[int]:
    """The frames on which the result has keys: only the `baked` ones, if more would be too many."""
    whole = range(min(baked[0], scene.frame_start), max(baked[-1], scene.frame_end) + 1)
    bones = sum(len(source.pose.bones) for source in sources if source.pose)
    fits = len(whole) <= MAX_FRAMES and bones * len(whole) <= MAX_BONE_FRAMES
    return whole if settings.of(scene).frames == "CUSTOM" and fits else baked


def record_around(
    scene: Scene, baked: Recording, sources: list[Object], patience: float
) -> Generator[float, None, Recording]:
    """A recording of `sources` on all the `played_frames`.

    The `baked` frames are not read again.
    """
    frames = played_frames(scene, baked.frames, sources)
    if len(frames) == len(baked.frames):
        return baked
    around = Recording([frame for frame in frames if frame not in baked.frames], sources)
    yield from around.record(scene, patience)
    first, whole = frames.index(baked.frames[0]), copy(around)

    def joined(outer: Array, inner: Array) -> Array:
        return np.concatenate([outer[:first], inner, outer[first:]])

    whole.frames = frames
    whole.matrices = {o: joined(m, baked.matrices[o]) for o, m in around.matrices.items()}
    whole.poses = {o: joined(m, baked.poses[o]) for o, m in around.poses.items()}
    whole.values = {
        owner: {p: [*t[:first], *baked.values[owner][p], *t[first:]] for p, t in tracks.items()}
        for owner, tracks in around.values.items()
    }
    return whole


def among_animation(
    source: Object, played: Recording, baked: range, placement: Array, bones: Array
) -> tuple[Array, Array]:
    """Extend the object's `placement` and `bones` from the `baked` frames to the `played` ones.

    A prop stays where the bake left it, and so does whatever is scaled to nothing, and a
    character that repeats or travels, whose own rig is somewhere else.
    """
    if len(played.frames) == len(baked):
        return placement, bones
    rows = np.array(played.frames) - baked.start
    nearest = np.clip(rows, 0, len(baked) - 1)
    own = played.matrices[source]
    animated = own[:, None] @ played.poses[source] if source.pose else own[:, None]
    plays = (rows != nearest) & (not is_extended(source))
    if not (source.pose or np.allclose(animated[rows == len(baked) - 1], bones[-1], atol=_AT_HOME)):
        plays &= rows < 0
    return (
        np.where((plays & is_usable(own))[:, None, None], own, placement[nearest]),
        np.where((plays[:, None] & is_usable(animated))[..., None, None], animated, bones[nearest]),
    )
