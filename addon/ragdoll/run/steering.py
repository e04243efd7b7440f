"""Bends a simulation through the animator's poses.

A first run shows how the body would have moved. The way to a pose is that motion, with the
difference to the pose eased in. The next run repeats the first until then, and follows that way.
"""

import math
from dataclasses import replace

import numpy as np

from ...progress import portion
from ..fitting.stances import outline
from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.memory import borrowed
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.excerpts import undirected
from ..model.joint_space import difference, to_joints, to_world
from ..model.poses import KeyPose
from ..model.shot import Bodies, Character, Shot
from ..model.take import Event, Performance, Run, Solver, Take
from .cloth_start import with_cloth
from .edits import first_edit
from .frames import PAUSED

_SAME = 1e-3  # sizes or radians: a pose that is this near needs no steering
_DENT = 0.005  # sizes by which a pose may lie in the scenery


class _EarlierWays:
    """The ways to poses, in order of time, from the last run that differed only in directions."""

    def __init__(self, *_key: object) -> None:
        self.shot: Shot | None = None
        self.ways: list[Pose | None] = []


def steered(shot: Shot, solver: Solver) -> Run:
    """Run `solver`, then once more for each pose whose way is not over before the first edit."""
    due = sorted(
        (key.frame + key.lead, key.lead, index, number)
        for index, character in enumerate(shot.characters)
        for number, key in enumerate(character.poses)
        if key.frame + key.lead < shot.frame_count
    )
    if not due:
        return (yield from with_cloth(shot, solver))
    plain = replace(shot, characters=tuple(map(undirected, shot.characters)), pauses_after=math.inf)
    with borrowed(_EarlierWays, solver, plain) as earlier:
        edit, ways = first_edit(earlier.shot, shot) if earlier.shot else 0, list[Pose | None]()
        known, earlier.shot, earlier.ways = earlier.ways, shot, ways
        for (at, lead, index, number), way in zip(due, known, strict=False):
            if at + lead >= edit:
                break
            shot = _with_way(shot, index, number, way)
            ways.append(way)
        due = due[len(ways) :]
        shares = np.linspace(0, 1, len(due) + 2).tolist()
        take = yield from portion(with_cloth(shot, solver), 0, shares[1])
        for done, (at, lead, index, number) in enumerate(due, 1):
            for paused in [event.frame for event in take[index].events if event.kind == PAUSED]:
                if paused <= at - lead:
                    return _all_completed(shot, take)
                whole = with_cloth(replace(shot, pauses_after=math.inf), solver)
                take = yield from portion(whole, shares[done], shares[done])
            character = shot.characters[index]
            ways.append(way := _way(character, character.poses[number], take[index]))
            if way:
                shot = _with_way(shot, index, number, way)
                take = yield from portion(with_cloth(shot, solver), *shares[done : done + 2])
    return _all_completed(shot, take)


def _with_way(shot: Shot, index: int, number: int, way: Pose | None) -> Shot:
    cast, keys = list(shot.characters), list(shot.characters[index].poses)
    keys[number] = replace(keys[number], way=way)
    cast[index] = replace(cast[index], poses=tuple(keys))
    return replace(shot, characters=tuple(cast))


def _all_completed(shot: Shot, take: Take) -> Take:
    ground = Ground(shot.colliders)
    return tuple(_completed(*each, ground) for each in zip(shot.characters, take, strict=True))


def _completed(character: Character, done: Performance, ground: Ground) -> Performance:
    """`done`, bent the rest of the way into each pose that a joint limit or its own body blocked.

    A pose that the scenery blocks is left as it is, and reported.
    """
    bodies, count = character.bodies, len(done.motion)
    for key in (key for key in character.poses if key.way):
        at, joints = key.frame + key.lead, to_joints(bodies, done.motion)
        blocked = _blocked(character, done.motion[at], key.pose, ground.of(character), at)
        if blocked.any():
            event = Event(at, "pose_blocked", int(blocked.argmax()), key.name)
            done = replace(done, events=(*done.events, event))
            continue
        frames = np.arange(max(key.frame + 1, 0), min(at + key.lead, count))
        motion, wanted = done.motion.copy(), to_joints(bodies, key.pose)
        motion[frames] = _bent(bodies, joints[frames], joints[at], wanted, _shares(key, frames))
        done = replace(done, motion=motion)
    return done


def _blocked(character: Character, pose: Pose, wanted: Pose, ground: Ground, frame: int) -> Array:
    """(bodies,): which would go into the scenery from `pose` to `wanted`."""
    blocked = np.zeros(len(pose), bool)
    for body in range(len(pose)):
        start, end = (outline(character, each, [body], frame) for each in (pose, wanted))
        hits = ground.cast(start, end - start, frame)
        blocked[body] = rot.dot(hits.point - end, hits.normal).max() > _DENT * character.size
    return blocked


def _way(character: Character, key: KeyPose, free: Performance) -> Pose | None:
    """The motion through `key`, or None if `free` is there. A limp body is let go in the pose."""
    bodies, at = character.bodies, key.frame + key.lead
    frames = np.arange(key.frame, at + 1 + key.lead * bool(free.follow[at]))
    joints = to_joints(bodies, free.motion[np.clip(frames, 0, len(free.motion) - 1)])
    wanted, now = to_joints(bodies, key.pose), joints[key.lead]
    moves = rot.length(difference(now, wanted))
    if max(moves[0] / character.size, moves[1:].max()) < _SAME:
        return None
    way = _bent(bodies, joints, now, wanted, _shares(key, frames))
    return Pose(way.position, rot.without_flips(way.rotation))


def _shares(key: KeyPose, frames: Array) -> Array:
    return np.asarray(ease(np.abs(frames - key.frame - key.lead), max(key.lead, 1), 0))


def _bent(bodies: Bodies, joints: Pose, start: Pose, end: Pose, shares: Array) -> Pose:
    """In the world: each row of `joints`, with its share of the change from `start` to `end`."""
    changes, bent = difference(start, end) * shares[:, None, None], joints.copy()
    bent.position[:, 0] += changes[:, 0]
    bent.rotation[:] = rot.multiply(joints.rotation, rot.from_vector(changes[:, 1:]))
    return to_world(bodies, bent)
