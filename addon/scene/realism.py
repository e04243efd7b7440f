"""Reads what is asked of Realism, and has the characters of a Shot mended."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
from bpy.types import Object

from .. import settings
from ..processes.pool import recall_aside
from ..progress import portion
from ..ragdoll.fitting.skeleton import Skeleton
from ..ragdoll.geometry.ground import Ground
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.excerpts import undirected
from ..ragdoll.model.shot import Character, Shot
from ..ragdoll.planning.realism.blocking import arriving, filled_in
from ..ragdoll.planning.realism.mending import mended
from ..ragdoll.planning.realism.wishes import Wishes, with_what_it_holds
from .cast import bodies_of
from .curves import is_animated
from .evaluate.recording import Recording
from .read.bodies import pose_bones


def may_have_realism(armature: Object) -> bool:
    return bool(settings.of(armature).realism) or is_animated(armature, "sinew.realism")


def _has_realism(source: Object, recording: Recording) -> bool:
    return bool(source.pose and recording.track(source, "sinew.realism").any())


def with_key_poses(
    source: Object, skeleton: Skeleton, recording: Recording, fps: float
) -> tuple[Skeleton, Array]:
    """With Realism or Looseness, fill in between stepped keys.

    Also returns (frames,) where those are.
    """
    bodies = bodies_of(source)
    is_loose = bodies and recording.tracks(source, bodies, "looseness").any()
    if is_loose or _has_realism(source, recording):
        return filled_in(skeleton, fps)
    return skeleton, np.zeros(len(recording.frames), bool)


def with_realism(
    shot: Shot, sources: list[Object], recording: Recording, poses: list[Array], scales: Array
) -> Generator[float, None, Shot]:
    """Mend the characters.

    `poses` are from `with_key_poses`, and `scales` (frames,) the Time Scale.
    """
    cast = [arriving(*each, shot.fps) for each in zip(shot.characters, poses, strict=True)]
    seconds = np.append(0, np.cumsum(scales[1:] + scales[:-1])) / 2 / shot.fps
    wanted = [
        index
        for index, source in enumerate(sources)
        if _has_realism(source, recording) or (source.pose and settings.of(source).check_weight)
    ]
    for done, index in enumerate(wanted):
        character = cast[index]
        wishes = _wishes(sources[index], character, recording, poses[index])
        # Without its directions, so that a new hit does not have it worked out again.
        bare, ground = replace(undirected(character), seed=0), Ground(shot.colliders).of(character)
        wishes = with_what_it_holds(wishes, character, cast)
        work: Generator[float, None, Character]
        work = recall_aside(mended, bare, wishes, ground, shot.gravity, seconds)
        plan: Character = yield from portion(work, done / len(wanted), (done + 1) / len(wanted))
        names = "bodies", "shapes", "motion", "lag", "verdict"
        cast[index] = replace(character, **{name: getattr(plan, name) for name in names})
    return replace(shot, characters=tuple(cast))


def _wishes(source: Object, character: Character, recording: Recording, poses: Array) -> Wishes:
    bones = [pose_bones(source)[name] for name in character.bodies.names]
    names = "realism", "keep_height", "keep_pose"
    amount, keeps_height, keeps_pose = (recording.track(source, f"sinew.{n}") for n in names)
    exact, contact = (recording.tracks(source, bones, n) for n in ("keep_exact", "contact"))
    contact = 1 * (contact == "ON") - (contact == "OFF")
    nothing = np.zeros(exact.shape, bool), np.zeros(exact.shape), np.zeros((*exact.shape, 3))
    return Wishes(amount, keeps_height, keeps_pose, exact, contact, *nothing, poses)
