"""Slow motion and speed ramps: a Shot is simulated in even steps of physical time.

So no behaviour or solver knows of the Time Scale, and every duration slows with it.
"""

from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import slewed, through
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.excerpts import character_at, marked, shot_at
from ..model.joint_space import to_joints, to_world
from ..model.pops import far_leaps, joint_pops, leaps
from ..model.shot import SWITCH_TIME, Character, Collider, Shot
from ..model.take import Diverged, Performance, Run, Solver
from ..planning.cast import on_its_ground

_FINEST = 240  # rows a second: as fine as the solvers step
_MOST_ROWS = 4  # for each frame, over the whole shot: bounds what one slow moment costs
_ROUNDING = 1e-3  # rows: settings are stored in single precision


@dataclass(frozen=True)
class Clock:
    """Between the scene's frames and the rows that are simulated. Both count from 0."""

    times: Array  # (frames,): the row of each frame, which may be a fraction
    fps: float  # rows a physical second
    span: float  # frames that a row lasts at a Time Scale of 1

    @classmethod
    def of(cls, scales: Array, fps: float) -> "Clock":
        """At an even scale, each frame is a row."""
        passed = np.append(0, np.cumsum((scales[:-1] + scales[1:]) / 2))
        span = min(max(scales.min(), fps / _FINEST, scales.mean() / _MOST_ROWS), 1)
        span = passed[-1] / np.ceil(passed[-1] / span * (1 - 1e-6))
        times = passed / span
        times = np.where(np.abs(times - times.round()) < _ROUNDING, times.round(), times)
        return cls(times, float(fps / span), float(span))

    @property
    def rows(self) -> Array:
        return np.arange(round(self.times[-1]) + 1)

    @property
    def frames(self) -> Array:
        """(rows,): the last frame that each row has reached."""
        return np.searchsorted(self.times, self.rows, "right") - 1

    def row_from(self, frame: int) -> int:
        """The first row not before `frame`. Past the last frame, time runs at a scale of 1."""
        beyond = max(frame - len(self.times) + 1, 0)
        return int(np.ceil(self.times[max(frame - beyond, 0)] + beyond / self.span))

    def frame_from(self, row: int) -> int:
        """The first frame not before `row`. A row before the start is returned as it is."""
        return int(np.searchsorted(self.times, row)) if row > 0 else row

    def track(self, track: Array, cuts: Array | None = None) -> Array:
        """A smooth `track` of frames, at the rows. It jumps to each frame in `cuts`."""
        ends = [0, *(() if cuts is None else cuts), len(track)]
        rows, frames = self.rows, self.frames
        parts = [
            through(self.times[start:stop], track[start:stop], rows[is_in])
            for start, stop in pairwise(ends)
            if (is_in := (start <= frames) & (frames < stop)).any()
        ]
        return np.concatenate(parts).astype(track.dtype)

    def turns(self, track: Array, cuts: Array | None = None) -> Array:
        return rot.unit(self.track(rot.without_flips(track), cuts))

    def poses(self, track: Pose, cuts: Array | None = None) -> Pose:
        return Pose(self.track(track.position, cuts), self.turns(track.rotation, cuts))


def slowed(shot: Shot, scales: Array | None, solver: Solver) -> Run:
    """Run `solver` on `shot`, each frame of which lasts its share in `scales` of its time."""
    if scales is None:
        return (yield from solver(shot))
    clock = Clock.of(scales, shot.fps)
    physical = _physical_shot(shot, clock)
    try:
        take = yield from solver(on_its_ground(physical))
    except Diverged as error:
        raise Diverged(error.character, error.bone, clock.frame_from(error.frame)) from None
    cast = zip(shot.characters, physical.characters, take, strict=True)
    return tuple(_on_frames(*each, clock) for each in cast)


def _physical_shot(shot: Shot, clock: Clock) -> Shot:
    cast = [_physical_character(character, clock) for character in shot.characters]
    stepped = shot_at(shot, clock.frames, cast)
    colliders = zip(shot.colliders, stepped.colliders, strict=True)
    forces = zip(shot.fields, stepped.fields, strict=True)
    return replace(
        stepped,
        fps=clock.fps,
        colliders=tuple(_physical_collider(*each, clock) for each in colliders),
        fields=tuple(replace(field, pose=clock.poses(given.pose)) for given, field in forces),
    )


def _physical_collider(given: Collider, stepped: Collider, clock: Clock) -> Collider:
    return replace(
        stepped,
        pose=clock.poses(given.pose) if len(given.pose) > 1 else given.pose,
        vertices=clock.track(given.vertices) if len(given.vertices) > 1 else given.vertices,
    )


def _physical_character(given: Character, clock: Clock) -> Character:
    """`given` on the clock's rows. Settings hold from frame to frame, and motion is smoothed."""
    bodies, stepped = given.bodies, character_at(given, clock.frames)
    cuts = 1 + np.flatnonzero(far_leaps(given) | (leaps(given) > 0) | joint_pops(given).any(1))

    def action(motion: Pose) -> Pose:
        """One of the user's actions on the rows. They are made at a Time Scale of 1."""
        own = replace(clock, times=np.arange(len(motion)) / clock.span)
        return to_world(bodies, own.poses(to_joints(bodies, motion)))

    changes: dict[str, Any] = {
        name: tuple(_on_rows(event, clock) for event in getattr(given, name))
        for name in marked("events")
    }
    for name in marked("track"):
        if isinstance(tracks := getattr(given, name), dict):  # places, or rotations alone
            changes[name] = {
                key: clock.poses(track, cuts) if isinstance(track, Pose) else clock.turns(track)
                for key, track in tracks.items()
            }
    looseness = slewed(stepped.controls.looseness, np.inf, 1 / (SWITCH_TIME * clock.fps))
    return replace(
        stepped,
        motion=to_world(bodies, clock.poses(to_joints(bodies, given.motion), cuts)),
        shapes=tuple(
            replace(s, pose=clock.poses(s.pose, cuts)) if s.is_rider else s for s in given.shapes
        ),
        controls=replace(stepped.controls, looseness=looseness),
        idle=given.idle and action(given.idle),
        get_ups=tuple(map(action, given.get_ups)),
        **changes,
    )


def _on_rows(event: Any, clock: Clock) -> Any:
    row = min(clock.row_from(event.frame), len(clock.rows) - 2)
    spans = {
        field.name: clock.row_from(event.frame + getattr(event, field.name)) - row
        for field in fields(event)
        if field.metadata.get("span")
    }
    rows = row + np.arange(spans.get("frames", 0) + 1)
    ages = np.interp(rows, clock.times, np.arange(len(clock.times))) - event.frame
    tracks = {
        field.name: _at_rows(getattr(event, field.name), ages)
        for field in fields(event)
        if field.metadata.get("own_track")
    }
    return replace(event, frame=row, **spans, **tracks)


def _at_rows(track: Array, rows: Array) -> Array:
    """`track` at fractional `rows`, interpolated linearly so that nothing overshoots."""
    return np.apply_along_axis(lambda own: np.interp(rows, np.arange(len(own)), own), 0, track)


def _on_frames(
    given: Character, physical: Character, done: Performance, clock: Clock
) -> Performance:
    bodies, times, rows = given.bodies, clock.times, clock.rows
    before = np.minimum(times.astype(int), len(rows) - 2)
    nearest, after, frames = times.round().astype(int), before + 1, np.arange(len(times))

    def between_rows(motion: Pose) -> Pose:
        joints = to_joints(bodies, motion)
        return joints[before].mix(joints[after], (times - before)[:, None])

    # What the animation does between two rows is added, for as long as it is being followed.
    joints, coarse = between_rows(done.motion), between_rows(physical.motion)
    animated = to_joints(bodies, given.motion)
    detailed = Pose(
        joints.position + animated.position - coarse.position,
        rot.multiply(joints.rotation, rot.between(coarse.rotation, animated.rotation)),
    )
    is_following = (done.follow[after] == 1) & (done.lag[after] == 0)
    played = np.interp(times - np.interp(times, rows, done.lag), times, frames)
    return replace(
        done,
        motion=to_world(bodies, joints.mix(detailed, 1.0 * is_following[:, None])),
        follow=1 - (1 - done.follow[np.ceil(times).astype(int)]) ** np.diff(times, prepend=-1),
        effort=done.effort[nearest],
        help=done.help[nearest],
        lag=frames - played,
        contacts=tuple(replace(c, frame=clock.frame_from(c.frame)) for c in done.contacts),
        events=tuple(replace(e, frame=int(clock.frames[e.frame])) for e in done.events),
    )
