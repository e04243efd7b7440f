"""Seamless cycles: play the cycle until its physics repeats, then blend away what does not."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.excerpts import character_at, shot_at
from ..model.joint_space import to_joints, to_world
from ..model.shot import DOWN, Character, Shot
from ..model.take import Diverged, Event, Performance, Run, Solver

_RUN_UP = 3.0  # seconds, for the swinging to become steady
_ASTRAY = 0.1  # sizes: more cannot be blended away over a cycle without a slide


def looped(shot: Shot, solver: Solver) -> Run:
    """Run `solver`, after a run-up of whole cycles if any character loops."""
    loopers = [character for character in shot.characters if character.loop]
    if not loopers:
        return (yield from solver(shot))
    count = shot.frame_count
    period = count - 1 if all(map(_ends_as_it_starts, loopers)) else count
    lead = period * max(2, int(np.ceil(_RUN_UP * shot.fps / period)))
    # Two more frames, so that the spline through the last one is that of the cycle.
    times = np.arange(-lead, period + 3)
    rows = np.where((times >= 0) & (times < count), times, times % period)
    leaders = _leaders(shot)
    travels = {name: _travel(leader, period) for name, leader in leaders.items()}
    longer = shot_at(shot, rows, [_extended(c, times, period, travels) for c in shot.characters])
    try:
        take = yield from solver(longer)
    except Diverged as error:
        raise Diverged(error.character, error.bone, int(rows[error.frame])) from None
    cast = list(zip(shot.characters, longer.characters, take, strict=True))
    broken = {c.name for c, long, done in cast if c.loop and not _repeats(long, done, lead, period)}
    if broken:
        return (yield from _once(shot, broken, solver))
    return tuple(_last_cycle(c, done, lead, period, travels.get(c.name)) for c, _, done in cast)


def _repeats(long: Character, done: Performance, lead: int, period: int) -> bool:
    """Whether the cycle repeats the one before. It does not after a fall or a push off the mark."""
    if long.pins or any(hold.is_anchored for hold in long.holds):
        return True  # the character hangs on something, and swings about that
    cycle, before = slice(lead, lead + period), slice(lead - period, lead)
    away = (done.motion.position[:, 0] - long.motion.position[:, 0]) / long.size
    if long.directions.strength[lead] <= DOWN:  # the character lies there from the start
        moved = done.motion.position[cycle, 0] - done.motion.position[before, 0]
        return bool(rot.length(moved).max() < _ASTRAY * long.size)
    return bool(
        done.follow[cycle].all() and rot.length(away[[lead, lead + period]]).max() < _ASTRAY
    )


def _once(shot: Shot, names: set[str], solver: Solver) -> Run:
    """Run with the characters in `names` played once, as without Loop, and add a note of that."""
    cast = tuple(replace(c, loop=c.loop and c.name not in names) for c in shot.characters)
    take = yield from looped(replace(shot, characters=cast), solver)
    note = Event(shot.frame_count - 1, "cannot_loop")
    return tuple(
        replace(done, events=(*done.events, note)) if character.name in names else done
        for character, done in zip(cast, take, strict=True)
    )


def _leaders(shot: Shot) -> dict[str, Character]:
    """By name, the character whose cycle each plays: itself, or a prop's holder throughout."""
    leaders = {character.name: character for character in shot.characters if character.loop}
    props = {character.name for character in shot.characters if character.prop}
    return leaders | {
        hold.other: holder
        for holder in leaders.values()
        for hold in holder.holds
        if hold.other in props and hold.is_on(0) and hold.is_on(shot.frame_count - 2)
    }


def _ends_as_it_starts(character: Character) -> bool:
    """Whether the last frame repeats the first, rather than being the one before it."""
    motion = character.motion
    joints = to_joints(character.bodies, motion[[0, 1, -1]]).rotation[:, 1:]
    step, seam = rot.length(rot.to_vector(rot.between(joints[0], joints[1:]))).sum(-1)
    if step + seam > 1e-4:
        return bool(seam <= 0.3 * step)
    root = motion.position[:, 0]  # only the root is animated
    step, seam = rot.length(root[[1, -1]] - root[0])
    return bool(seam <= 0.3 * step or seam > 3 * step)


def _travel(character: Character, period: int) -> Pose:
    """The rigid move that takes the character from one cycle to the next."""
    root = character.motion[:, 0]
    if period < len(root):
        return root[period] @ root[0].inverse()
    way = root.position[-1] - root.position[0]
    stride = (root.position[1] - root.position[0] + root.position[-1] - root.position[-2]) / 2
    travels = rot.length(way + stride) > rot.length(stride)
    return Pose((way + stride) * travels, rot.IDENTITY)


def _extended(
    character: Character, times: Array, period: int, travels: dict[str, Pose]
) -> Character:
    """The character at `times`. One that does not loop waits on its first frame."""
    start = -int(times[0])
    if (travel := travels.get(character.name)) is not None:
        laps, rows = np.divmod(times, period)
        steps = [travel, Pose.identity()]
        while len(steps) < 2 - laps[0]:
            steps.append(travel.inverse() @ steps[-1])
        carry = Pose.join([step[None] for step in steps])[np.maximum(1 - laps, 0)]
        offsets = list(range(0, start + 1, period))
    else:
        rows, carry = np.clip(times, 0, len(character.motion) - 1), Pose.identity(len(times))
        offsets = [start]
    long = character_at(character, rows, offsets)
    if travel is None:
        long.directions.strength[:start] = long.controls.strength[:start] = 1
    return replace(
        long,
        motion=carry[:, None] @ long.motion,
        pins={body: carry @ pin for body, pin in long.pins.items()},
        # A thing that does not loop can only be taken in the last lap.
        holds=tuple(
            h for h in long.holds if h.is_anchored or h.other in travels or h.frame >= start
        ),
        anchors={name: carry @ anchor for name, anchor in long.anchors.items()},
        aims={body: rot.multiply(carry.rotation, aim) for body, aim in long.aims.items()},
    )


def _last_cycle(
    character: Character, long: Performance, lead: int, period: int, travel: Pose | None
) -> Performance:
    count = len(character.motion)
    kept = long.excerpt(lead, lead + count)
    motion = kept.motion
    if travel is not None:
        # The cycle before ends exactly as this one starts, so fading into it closes the seam.
        earlier = travel @ long.motion[lead - period : lead - period + count]
        bodies, share = character.bodies, ease(np.arange(count) / period)[:, None]
        motion = to_world(bodies, to_joints(bodies, motion).mix(to_joints(bodies, earlier), share))
    return replace(kept, motion=motion)
