"""The path of each foot through one frame: planted, in a step, or reaching for the ground."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.limb_ik import arc
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from .build import Build
from .guide import Guide
from .placing import avoiding, clip_landing, landing
from .stance import Foot, Footing, Step
from .stepper import Stepper

# Lengths are in legs.
_MOVING = (0.07, 0.92)  # shares of a step between which the foot travels, clear of the ground
_CLEAR = 0.015  # the height that a foot must reach before it travels
_SETTLED = 1.5  # frames before landing, from which a step's goal is fixed
_HIGHEST, _DEEPEST = 0.3, 0.55  # the highest step up, or it is a wall; the deepest, or it is a drop
_GROPING = 0.1  # how far a foot reaches down over a drop
_NEAR = 0.06  # a foot this near to the ground when balancing begins counts as planted
_BENT = 0.95  # the share of its length that a leg spans at most as it lifts
_DOWN = 0.15  # `Build.brisk`: how much faster than the falling body a foot may be put down
_CROUCHED = 0.1  # how far the feet are drawn up in the air, ready to land
_SLIP = 0.02  # how far a planted foot may slip before its place is moved with it
_WRENCHED = 0.7  # radians from the hips' heading, beyond which a planted foot pivots
_HEEL, _TRAILING = 0.9, (0.12, 0.62)  # most heel lift, in radians; distances behind where it grows
_SLIGHT = 0.04  # radians of heel lift that are left out, so that a body rocks on flat feet
_TIPTOE = 0.17  # the most that a lifted heel raises the ankle
_PIVOTING = 0.3  # radians of heel lift from which the foot can pivot
_ANKLE = 0.55  # radians by which a shin can lean over a foot that stays flat
_RATE = 5.0  # per beat: how fast a heel follows, or a foot in the air goes to its place


@dataclass(frozen=True)
class Feet:
    stepper: Stepper
    ground: Ground
    frame: int
    shares: Array  # (steps + 1, 1): how much of the frame has passed
    floor: float | None  # the height of the clip's own floor, if that has to stand in for ground

    def moved(self, is_aloft: bool) -> tuple[tuple[Foot, ...], Pose]:
        """The feet on the next frame, and their tracks (steps + 1, legs)."""
        feet, tracks = [], []
        for index, foot in enumerate(self.stepper.stance.feet):
            move: Callable[[int, Foot], tuple[Pose, Array, Step | None]] = self._planted
            if is_aloft:
                move = self._reaching
            elif foot.step:
                move = self._stepping if foot.step.frames else self._following
            track, lift, step = move(index, foot)
            if step:
                aside = avoiding(self.stepper, index, track.position, step.crossing)
                track.position[:] += aside - aside[0] * (1 - self.shares)
            heels = self._heels(index, foot, track, is_aloft)
            feet.append(Foot(track[-1], float(heels[-1, 0]), step))
            tracks.append(self._rolled(index, Pose(track.position + lift, track.rotation), heels))
            if foot.step and foot.step.frames and not is_aloft:
                tracks[-1].position[:, 2] += self._clearance(
                    index, foot.step, track, tracks[-1], lift
                )
        return tuple(feet), Pose.join([track[:, None] for track in tracks], axis=1)

    def _planted(self, index: int, foot: Foot) -> tuple[Pose, Array, None]:
        """Keep a foot flat on the ground where it was put. It rolls as the clip's foot does."""
        stepper, real, unit = self.stepper, self.stepper.real, self.stepper.build.unit
        guide, shares = stepper.guide.ankles[:, index], self.shares
        twist = stepper.twists[index]
        twist += (np.clip(twist, -_WRENCHED, _WRENCHED) - twist) / 2
        ball = rot.rotate(foot.pose.rotation, stepper.build.balls[index]) * LEVEL
        ahead = (real.hips[index] - foot.pose.position) * LEVEL
        if foot.heel > _PIVOTING and ahead @ ball > 0:  # on its ball, it pivots to follow the hip
            angle = np.arctan2(rot.cross(ball, ahead)[2], ball @ ahead)
            twist += angle * foot.heel / (stepper.build.beat * stepper.fps) * _RATE / 2
        turn = rot.multiply(arc(UP, real.normals[index]), rot.about_up(twist))
        shown = self._rolled(index, foot.pose, np.array([foot.heel]))
        miss = (real.ankles.position[index] - shown.position) * LEVEL
        place = foot.pose.position + miss - rot.at_most(miss, _SLIP * unit)
        place += ball - rot.rotate(rot.about_up(twist - stepper.twists[index]), ball)
        floor = self._floor(real.soles[index], real.floors[index])
        lowest = stepper.guide.resting(stepper.guide.soles[index])
        place[2] = guide.position[0, 2] + floor - lowest
        moves = guide.position - guide.position[0] + real.ride * shares / stepper.fps
        sinking = (real.velocity - real.ride)[2] - _DOWN * stepper.build.brisk
        above = max(real.gaps[index], 0) if real.gaps[index] < unit * _HIGHEST else 0.0
        is_landing = sinking < -2 * _DOWN * stepper.build.brisk
        lift = UP * np.maximum(above + sinking * shares / stepper.fps, 0) * is_landing
        return Pose(place + moves, rot.multiply(turn, guide.rotation)), lift, None

    def _stepping(self, index: int, foot: Foot) -> tuple[Pose, Array, Step | None]:
        """Move a foot through a step that is not in the clip."""
        assert foot.step
        stepper, step, guide = self.stepper, foot.step, self.stepper.guide.ankles[0, index]
        left, ride = step.frames - step.age, stepper.real.ride / stepper.fps
        goal = step.goal
        if goal is None or left > _SETTLED:
            group = int(index in stepper.build.groups[1])
            offset = landing(stepper, group, left / stepper.fps, step)
            goal = guide.position + self._on_the_ground(index, stepper.guide.soles[index], offset)
        phases = np.minimum((step.age + self.shares) / step.frames, 1)
        done = _onward(ease(phases, *_MOVING))
        is_early = phases[-1, 0] < _MOVING[1] / 3
        if is_early and stepper.real.gaps[index] < _CLEAR * stepper.build.unit:
            done = 0 * done
        track = foot.pose[None].mix(Pose(goal, guide.rotation)[None], done[:, 0])
        track.position[:] += ride * self.shares
        climb = abs(goal[2] - foot.pose.position[2]) / 2
        lift = UP * (step.lift + climb) * np.abs(np.sin(np.pi * phases**0.8))
        after = replace(step, age=step.age + 1, goal=goal + ride)
        return track, lift, after if phases[-1, 0] < 1 else None

    def _following(self, index: int, foot: Foot) -> tuple[Pose, Array, Step | None]:
        """Move a foot through a step of the clip, shifted to where it is needed."""
        assert foot.step
        stepper, guide, step = self.stepper, self.stepper.guide, foot.step
        course, own = guide.course, guide.ankles[:, index]
        rows = 0 if guide.stands[index] else guide.rows_in_the_air(index)
        frames = max(rows + course.row - course.playhead - 0.5, 0) / max(course.pace, 0.3)
        landed = replace(course, playhead=min(course.row + rows, len(course.clip) - 1)).pose
        soles, soon = stepper.build.soles(landed)[index], min(frames / stepper.fps, 0.5)
        soles = soles + guide.shortened(landed.position[stepper.build.feet[index]])
        goal = self._on_the_ground(index, soles, clip_landing(stepper, soon))
        offset = foot.pose.position - own.position[0]
        done = np.minimum(self.shares / max(0.8 * soon * stepper.fps, 1), 1)
        turn = rot.multiply(foot.pose.rotation, rot.inverse(own.rotation[0]))
        turns = rot.multiply(rot.from_vector(rot.to_vector(turn) * (1 - done)), own.rotation)
        track = Pose(own.position + offset + (goal - offset) * done, turns)
        track.position[:] += stepper.real.ride * self.shares / stepper.fps
        change = float(rot.length(goal - offset))
        lift = min(change / 2, 0.1 * stepper.build.leg) * ease(frames, 1, 3)
        after = replace(step, lift=lift, age=step.age + 1)
        return (
            track,
            UP * (step.lift + (lift - step.lift) * self.shares),
            after if frames > 1 else None,
        )

    def _reaching(self, index: int, foot: Foot) -> tuple[Pose, Array, Step]:
        """Move a foot of an airborne body toward where it will land."""
        stepper, guide, own = self.stepper, self.stepper.guide, self.stepper.guide.ankles[:, index]
        root = stepper.real.root.position - guide.world.position[0]
        drawn_up = UP * _CROUCHED * stepper.build.leg * (not guide.is_running)
        goal = clip_landing(stepper, 0) / 2 + root + drawn_up
        offset, times = foot.pose.position - own.position[0], self.shares / stepper.fps
        done = -np.expm1(-_RATE * times / stepper.build.beat)
        fall = (stepper.real.velocity - guide.velocity) * times
        turns = rot.mix(foot.pose.rotation[None], own.rotation, done[:, 0])
        return (
            Pose(own.position + offset + (goal - offset) * done + fall, turns),
            np.zeros(3),
            Step(0),
        )

    def _on_the_ground(self, index: int, soles: Array, offset: Array) -> Array:
        """`offset`, changed to put `soles` on the ground and short of any wall."""
        stepper, leg, skin = self.stepper, self.stepper.build.leg, self.stepper.build.character.skin
        level = stepper.guide.floor + stepper.stance.level
        start = stepper.real.ankles.position[index] * LEVEL + UP * (level + _HIGHEST * leg)
        spans = (soles[1:] + offset - start) * LEVEL
        hits = self.ground.cast(start, spans, self.frame)
        short = np.where(hits.is_wall, rot.length(spans) - hits.distance + 2 * skin, 0)
        offset = offset - rot.unit(spans[short.argmax()]) * max(short.max(), 0)
        if self.floor is not None:
            return np.asarray(offset + UP * (self.floor - stepper.guide.resting(soles)))
        points = (soles + offset) * LEVEL + UP * start
        floors = self.ground.under(points, self.frame).height + skin
        return np.asarray(offset + UP * (self._floor(soles, floors) - stepper.guide.resting(soles)))

    def _floor(self, soles: Array, floors: Array) -> float:
        """The height for a foot's lowest point that keeps all its corners out of the ground."""
        stepper = self.stepper
        level, leg = stepper.guide.floor + stepper.stance.level, stepper.build.leg
        floor = float((floors - soles[:, 2]).max() + soles[0, 2])
        return floor if floor > level - _DEEPEST * leg else level - _GROPING * leg

    def _clearance(self, index: int, step: Step, flat: Pose, track: Pose, lift: Array) -> Array:
        """(steps + 1,): more lift, for toes that hang and for a leg that is at its full length."""
        stepper, real, own = self.stepper, self.stepper.real, self.stepper.guide
        phases = (step.age + self.shares[:, 0]) / step.frames
        droop = real.ankles.position[index, 2] - real.soles[index, 0, 2]
        usual = own.ankles.position[0, index, 2] - own.soles[index, 0, 2]
        rolled = (track.position - lift - flat.position)[:, 2]
        spans = real.hips[index] + (real.velocity * self.shares / stepper.fps) - track.position
        longest = _BENT * stepper.build.lengths[index]
        room = np.sqrt(np.maximum(longest**2 - rot.dot(spans, spans * LEVEL), longest**2 / 4))
        short = np.clip(spans[:, 2] - room, 0, _HIGHEST * longest) * ease(phases, 0.6, 0.3)
        more = np.maximum((droop - usual - rolled) * ease(phases, 1.0, 0.8), short)
        return np.asarray(more * np.minimum(phases * step.frames, 1))

    def _heels(self, index: int, foot: Foot, track: Pose, is_aloft: bool) -> Array:
        """(steps + 1, 1): a foot rolls onto its ball as its leg gets behind, or its shin leans."""
        stepper, build, guide = self.stepper, self.stepper.build, self.stepper.guide
        ball, own = build.balls[index], guide.ankles[-1, index]
        soon = stepper.real.hips[index] + stepper.speed * build.beat / 4
        hip, knee = guide.world.position[[build.hips[index], build.knees[index]]]
        spans = np.array([soon - track.position[-1], hip - own.position]) * LEVEL
        shins = np.array(
            [stepper.real.knees[index] - stepper.real.ankles.position[index], knee - own.position]
        )
        fronts = rot.unit(rot.rotate(np.array([track.rotation[0], own.rotation]), ball) * LEVEL)
        behind = rot.length(spans) * ease(rot.dot(rot.unit(spans), fronts), 0, 0.6)
        trailing = _HEEL * ease(behind / build.lengths[index], *_TRAILING)
        leaning = np.arctan2(rot.dot(shins, fronts), shins[:, 2])
        goal = max(trailing[0] - trailing[1] - _SLIGHT, leaning[0] - max(leaning[1], 0) - _ANKLE, 0)
        goal = min(goal, _HEEL, _TIPTOE * build.fold / (rot.length(ball) + 1e-9)) * (not is_aloft)
        done = min(_RATE / (build.beat * stepper.fps), 1)
        return np.asarray(foot.heel + (goal - foot.heel) * done * self.shares)

    def _rolled(self, index: int, pose: Pose, heels: Array) -> Pose:
        ball = rot.rotate(pose.rotation, self.stepper.build.balls[index])
        roll = rot.from_vector(heels * rot.cross(UP, rot.unit(ball * LEVEL)))
        return Pose(
            pose.position + ball - rot.rotate(roll, ball), rot.multiply(roll, pose.rotation)
        )


def as_they_are(
    build: Build, real: Footing, guide: Guide, landing: Array | bool = False
) -> tuple[Foot, ...]:
    """The real feet. Those near the ground or `landing` are planted flat on their lowest point."""
    near = landing | (real.gaps < _NEAR * build.unit)
    ankles, own = real.ankles, guide.ankles.rotation[0]
    turns = rot.multiply(ankles.rotation, rot.inverse(own))
    flat = rot.multiply(rot.about_up(rot.yaw(turns)), own)
    pivots = ankles.inverse().apply(real.soles[:, 0])
    planted = Pose(real.soles[:, 0] - rot.rotate(flat, pivots), flat)
    return tuple(
        Foot(planted[i]) if near[i] and guide.stands[i] else Foot(ankles[i], step=Step(0))
        for i in range(len(near))
    )


def _onward(done: Array) -> Array:
    """`done` as a share of the way that was left at its first row."""
    return np.asarray((done - done[0]) / max(1 - done[0, 0], 1e-9))
