"""Plans a way up from the ground, and on into the animation.

The key poses of `lying` are followed by steps, which turn the body and take its feet to where the
clip has them. `grounding` then fits that sketch to the body and the place.
"""

from dataclasses import dataclass

import numpy as np

from ..fitting.limbs import Anatomy, Limb
from ..fitting.stances import stances
from ..maths import rotation as rot
from ..maths.easing import at_times, ease
from ..maths.keys import through_keys
from ..maths.limb_ik import reach
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.course import Clip
from ..model.joint_space import to_world
from .grounding import RATE, Sketch, Touch, changed, grounded
from .lying import Way
from .physique import Physique, angles_of, with_angles
from .postures import OFF_THE_HANDS, Support, beat, paired
from .site import Site

LEAD_IN = 0.17  # seconds for which it lies still first, while its strength returns

# Times are in beats.
_STEP, _FIRST_STEP = 0.48, 0.7  # the first starts before 0, from far behind
_START = 0.45  # in which the clip gathers speed from standing still
_PEEL = 0.1  # in which a part leaves the ground, or nears it, with no move along it
_LIFT, _STEP_HEIGHT = 0.085, 0.1  # leg lengths by which a step clears the ground, and at most
_BULGE = 0.008  # sizes by which the skin of the seat leaves its shape, when the hips bend
# How firmly each lies. A thigh may be lower than the seat; lifting a hand must not lift the chest.
_LYING = {"seat": 0.03, "chest": 0.4}
_TWIST = np.radians(25)  # the turn that it makes on its way up, without a step more
_TURN, _SIDESTEP = np.radians(55), 0.55  # the most for each further step; and in leg lengths
_HASTE = (0.75, 1.2)  # the steps after the first take at least and at most this share of their time
_MOST_ROWS = 400  # of a sketch: bounds what a very long action costs
_LOOK_BACK = 1.2  # seconds of the clip in which to find the right foot on the ground


@dataclass(frozen=True)
class Wish:
    row: float  # of the clip, as the way up starts. It runs on meanwhile
    heading: Array | None  # the turn that the clip is to have; None leaves that to the fall
    seconds: float  # until it is on both feet; 0 for a natural pace


@dataclass(frozen=True)
class RisePlan:
    motion: Pose  # (frames, bodies) in the world
    rows: Array  # of the clip, for each frame. It goes on from the last
    placement: Pose  # of the clip from then on


def plan_rise(
    physique: Physique, anatomy: Anatomy, site: Site, way: Way, clip: Clip, wish: Wish
) -> RisePlan:
    script = _Script(physique, anatomy, way, clip, wish)
    first, last = way.times[0], script.end
    count = min(round((last - first) * RATE), _MOST_ROWS)
    change = grounded(physique, site, script.sketch(np.linspace(first, last, count + 1)))
    times = script.times
    joints = changed(
        script.joints(times), at_times(change, count * (times - first) / (last - first))
    )
    motion, rows = to_world(physique.bodies, joints), script.rows(times)

    turn = rot.multiply(script.turn, script.heading)
    taken_up = Pose(np.zeros(3), turn) @ clip.motion[min(round(rows[-1]), len(clip) - 1)]
    shift = (motion.position[-1, 0] - taken_up.position[0]) * LEVEL
    soles = physique.outline(motion[-round(_START * clip.fps) :][0]).reshape(-1, 3)
    drop = site.height(soles[soles[:, 2].argmin()]) - script.floor
    shift[2] = drop if abs(drop) > clip.character.sink else 0
    return RisePlan(motion, rows, Pose(shift, turn))


class _Script:
    """What happens when."""

    def __init__(
        self, physique: Physique, anatomy: Anatomy, way: Way, clip: Clip, wish: Wish
    ) -> None:
        self._physique, self._anatomy, self._way, self._clip = physique, anatomy, way, clip
        self._limbs = paired(anatomy, way.side)
        stand = to_world(physique.bodies, way.keys[-1:])[0]
        soon = wish.row + (wish.seconds or -way.times[0] * beat(physique)) * clip.fps
        ahead = facing(anatomy, clip.motion[min(round(soon), len(clip) - 1)])
        self.heading = yaw(facing(anatomy, stand) - ahead)
        turn = rot.between(self.heading, self.heading if wish.heading is None else wish.heading)
        self._angle, self.turn = float(rot.to_vector(turn)[2]), turn

        self._steps = self._stepping(stand)
        self._stood = self._steps[-1].end if self._steps else _STEP
        self.end = self._stood + 0.8 * _START
        self.times = self._timing(wish.seconds)
        self._run_up = round(_START / 2 / (self.times[-1] - self.times[-2]))  # rows
        in_time = round(wish.row) + len(self.times) - 1 - self._run_up
        self._join, self._stands = self._joining(in_time)
        joined = clip.motion[min(self._join, len(clip) - 1)]
        self.floor = float(physique.outline(joined)[..., 2].min())

    def rows(self, times: Array) -> Array:
        """Of the clip, which waits at the join and then gathers speed."""
        shares = np.clip(1 + (times - self.end) / _START, 0, 1)
        return np.asarray(self._join + self._run_up * shares**2)

    def joints(self, times: Array) -> Pose:
        way = self._way
        own = Pose(
            through_keys(way.times, way.keys.position, times),
            rot.unit(through_keys(way.times, rot.without_flips(way.keys.rotation), times)),
        )
        own = with_angles(own, through_keys(way.times, angles_of(way.keys), times))
        joints = own.mix(self._clip_at(times), self._into_clip(times)[:, None])
        turns = yaw(self._angle * self._turned(times))
        pivot = way.keys.position[-1, 0]
        joints[:, 0] = Pose(pivot - rot.rotate(turns, pivot), turns) @ joints[:, 0]
        for step in (step for step in self._steps if step.start >= 0):  # the keys have the others
            leg, bump = self._limbs[step.limb], np.clip((times - step.start) / _STEP, 0, 1)
            lifts = _STEP_HEIGHT * leg.length * np.sin(np.pi * bump) ** 2
            reach(leg, joints, leg.end_of(joints).position + lifts[:, None] * UP)
        return joints

    def sketch(self, times: Array) -> Sketch:
        way, physique = self._way, self._physique
        clearance = np.zeros((len(times), len(physique.bodies)))
        clearance[:, 0] = _BULGE * physique.size * ease(times, way.times[0], way.times[1])
        for swing in (*way.swings, *self._steps):
            clearance[:, self._limbs[swing.limb].extremity] += self._lifts(swing, times)[:, None]
        fidelity = ease(times, self._stood - _STEP / 2, self._stood + _STEP / 2)
        if way.is_action:
            fidelity += ease(times, way.times[0], way.times[1]) * ease(times, _STEP / 2, 0.0)
        poise = ease(times, *OFF_THE_HANDS) * (len(self._anatomy.legs) == 2)
        touches = [self._touch(contact, times) for contact in self._contacts()]
        return Sketch(self.joints(times), fidelity, clearance, touches, poise * (1 - fidelity))

    def _clip_at(self, times: Array) -> Pose:
        """In joint space, standing where the last key does, and facing its way."""
        bodies, last = self._physique.bodies, self._way.keys[-1:]
        targets, rows = self._clip.targets[:, : len(bodies)], self.rows(times)
        clip = Pose(at_times(targets.position, rows), rot.unit(at_times(targets.rotation, rows)))
        floor = self._physique.outline(to_world(bodies, last))[..., 2].min()
        origin = clip.position[0, 0] * LEVEL + self.floor * UP
        place = last.position[0, 0] * LEVEL + floor * UP - rot.rotate(self.heading, origin)
        clip[:, 0] = Pose(place, self.heading) @ clip[:, 0]
        return clip

    def _timing(self, seconds: float) -> Array:
        """(frames,): the beat of each. The `seconds` are up to the end of the first step."""
        first, up = self._way.times[0], self._steps[0].end if self._steps else 0.0
        natural = beat(self._physique)
        pace = max(seconds - LEAD_IN, LEAD_IN) / (up - first) if seconds else natural
        beats = np.linspace(first, self.end, 200)
        later = natural * np.clip(pace / natural, *_HASTE)
        paces = pace + (later - pace) * ease(beats, 0.0, up + _STEP)
        clock = LEAD_IN + np.append(0, np.cumsum(paces[1:] * np.diff(beats)))
        frames = max(round(clock[-1] * self._clip.fps), 4)
        return np.asarray(np.interp(np.linspace(0, clock[-1], frames + 1), clock, beats))

    def _lifts(self, swing: Support, times: Array) -> Array:
        margins = np.minimum(times - swing.start, swing.end - times)
        return np.asarray(_LIFT * self._limbs[swing.limb].length * ease(margins, 0.0, 2 * _PEEL))

    def _turned(self, times: Array) -> Array:
        shares = np.clip(times / self._stood, 0, 1)
        return np.asarray((shares + ease(shares)) / 2)

    def _into_clip(self, times: Array) -> Array:
        """Over the last two steps. An action is played to its end first."""
        first = max(self._stood - 2 * _STEP, 0.0 if self._way.is_action else -_STEP / 2)
        return np.asarray(ease(times, first, self._stood))

    def _stepping(self, stand: Pose) -> list[Support]:
        """The near foot first, and then by turns. Four legs step in diagonal pairs."""
        legs = self._limbs[: len(self._anatomy.legs)]
        if not legs:
            return []
        feet = np.array([leg.end_in(stand).position for leg in legs]) * LEVEL
        radius = max(float(rot.length(feet - feet.mean(0)).max()), 1e-9)
        most = min(_TURN, _SIDESTEP * legs[0].length / radius)
        count = 1 + self._way.is_action + int(np.ceil(max(abs(self._angle) - _TWIST, 0) / most))
        ends = _STEP * np.arange(1, count + 1) + 0.25 * (_FIRST_STEP - _STEP)
        starts = np.append(ends[0] - (_STEP if self._way.is_action else _FIRST_STEP), ends)
        return [
            Support("toes", place, starts[step], ends[step])
            for step in range(count)
            for place in range(len(legs))
            if (place + place // 2 + step) % 2 == 0
        ]

    def _joining(self, in_time: int) -> tuple[int, Array]:
        """The row at which to take up the clip, and whether each leg stands on it.

        A clip that travels is joined a little late, on the feet that the last step leaves down.
        """
        clip, legs = self._clip, self._limbs[: len(self._anatomy.legs)]
        last = min(in_time, len(clip) - 1)
        rows = np.arange(max(last - round(_LOOK_BACK * clip.fps), 0), last + 1)
        motion = clip.motion[rows]
        stands = stances(clip.character, legs, motion, clip.fps)
        if stands[len(rows) // 2 :].all() or in_time > last:
            return in_time, stands[-1]
        lifted = {step.limb for step in self._steps if step.end == self._stood}
        down = [place for place in range(len(legs)) if place not in lifted]
        costs = (last - rows) / len(rows) * 0.1 + (~stands[:, down]).sum(1)
        for leg in (legs[place] for place in down):
            astride = (leg.end_in(motion).position - motion.position[:, leg.hip]) * LEVEL
            costs += rot.length(astride) / leg.length
        return int(rows[costs.argmin()]), stands[costs.argmin()]

    def _contacts(self) -> list[Support]:
        """The way's own, with those that last broken by the steps."""
        contacts = [contact for contact in self._way.contacts if np.isfinite(contact.end)]
        lasting = {(c.part, c.limb): c.start for c in self._way.contacts if np.isinf(c.end)}
        last = self.end if self._stands.all() else self._stood + _PEEL
        for place, stands in enumerate(self._stands):
            for part in ("toes", "heel") if len(self._stands) == 2 else ("toes",):
                start = lasting.get((part, place), -_PEEL if self._way.is_action else np.inf)
                for step in (step for step in self._steps if step.limb == place):
                    contacts.append(Support(part, place, start, step.start))
                    start = step.end
                contacts.append(Support(part, place, start, last if stands else 0.0))
        return [
            contact for contact in contacts if max(contact.start, self._way.times[1]) < contact.end
        ]

    def _touch(self, contact: Support, times: Array) -> Touch:
        is_trunk, first = contact.part in _LYING, self._way.times
        start = contact.start if is_trunk else max(contact.start, first[1] + _PEEL / 2)
        beyond = np.maximum(start - times, times - contact.end)
        hold = ease(beyond, _PEEL + 1 / RATE, _PEEL) ** 2
        press = ease(beyond, 1 / RATE, 0.0) * ease(times, self._stood + _PEEL, self._stood) ** 2
        if is_trunk:  # it rolls
            body = self._anatomy.chest if contact.part == "chest" else 0
            whole = np.ones(self._physique.points.shape[1], bool)
            return Touch(body, whole, _LYING[contact.part] * press, 0.1 * hold)
        body, part = _part(self._physique, self._anatomy, self._limbs[contact.limb], contact.part)
        return Touch(body, part, press, hold)


def _part(physique: Physique, anatomy: Anatomy, limb: Limb, name: str) -> tuple[int, Array]:
    """A body, and which of its points make up the knee, toes, heel or hand."""
    body = {"knee": limb.segments[1], "toes": limb.extremity[-1]}.get(name, limb.foot)
    points = physique.outline(anatomy.rest)[body]
    if name == "knee":
        nearness = -rot.length(physique.points[body])
    elif name == "hand":
        nearness = np.zeros(len(points)) if limb.end is not None else physique.points[body, :, 1]
    else:
        nearness = points[:, 0] * (1 if name == "toes" else -1) - points[:, 2]
    return body, nearness >= nearness.max() - 0.4 * np.ptp(nearness)


def facing(anatomy: Anatomy, pose: Pose) -> float:
    """The angle about Z at which it stands, by its hips and its feet."""
    bodies = (0, *(leg.foot for leg in anatomy.legs))
    left = np.sum([rot.to_matrix(anatomy.turn(pose, body))[:, 1] for body in bodies], 0)
    return float(np.arctan2(-left[0], left[1]))


def yaw(angles: Array | float) -> Array:
    return rot.from_vector(np.multiply.outer(angles, UP))
