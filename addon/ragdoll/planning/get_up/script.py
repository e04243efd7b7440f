"""What happens when: a way up, and then steps that turn the body and join its clip."""

from dataclasses import dataclass

import numpy as np

from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.keys import through_keys
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.anatomy import Anatomy
from ...model.course import Clip
from ...model.joint_space import to_world
from ..optimiser.physique import Physique, angles_of, with_angles
from ..posing import about
from ..terrain.walk import feet_down
from ..tracks import sampled
from .postures import Contact, beat, paired
from .way import Way

LEAD_IN = 0.17  # seconds for which it lies still first, while its strength returns

RATE = 12  # rows that are solved, for each beat

# Times are in beats.
STEP, _FIRST_STEP = 0.48, 0.7  # the first starts before 0, from far behind
START = 0.45  # in which the clip gathers speed from standing still
PEEL = 0.1  # in which a part leaves the ground, or nears it, with no move along it
_TWIST = np.radians(25)  # the turn that it makes on its way up, without a step more
_TURN, _SIDESTEP = np.radians(55), 0.55  # the most for each further step; and in leg lengths
_HASTE = (0.75, 1.2)  # the steps after the first take at least and at most this share of their time
_LOOK_BACK = 1.2  # seconds of the clip in which to find the right foot on the ground


@dataclass(frozen=True)
class Wish:
    row: float  # of the clip, as the way up starts. It runs on meanwhile
    heading: Array | None  # the turn that the clip is to have; None leaves that to the fall
    seconds: float  # until it is on both feet; 0 for a natural pace
    tempo: float = 1.0  # how many times as long as usual that natural pace takes


class Script:
    """Times a way up. `times` are the beats of its frames; `steps` swing the feet once it is up."""

    def __init__(self, physique: Physique, way: Way, clip: Clip, wish: Wish) -> None:
        anatomy = self._anatomy = physique.anatomy
        self._physique, self.way, self._clip = physique, way, clip
        self.limbs = paired(anatomy, way.side)
        stand = to_world(physique.bodies, way.keys[-1:])[0]
        soon = wish.row + (wish.seconds or -way.times[0] * beat(physique)) * clip.fps
        ahead = facing(anatomy, clip.motion[min(round(soon), len(clip) - 1)])
        self.heading = rot.about_up(facing(anatomy, stand) - ahead)
        turn = rot.between(self.heading, self.heading if wish.heading is None else wish.heading)
        self._angle, self.turn = float(rot.to_vector(turn)[2]), turn

        self.steps = self._stepping(stand)
        self.stood = self.steps[-1].end if self.steps else STEP
        self.end = self.stood + 0.8 * START
        self.times = self._timing(wish.seconds, wish.tempo)
        self._run_up = round(START / 2 / (self.times[-1] - self.times[-2]))  # rows
        in_time = round(wish.row) + len(self.times) - 1 - self._run_up
        self._join, self._stands = self._joining(in_time)
        joined = clip.motion[min(self._join, len(clip) - 1)]
        self.floor = float(physique.bottom(joined))

    def rows(self, times: Array) -> Array:
        """The clip's rows at `times`. The clip waits at the join, and then gathers speed."""
        shares = np.clip(1 + (times - self.end) / START, 0, 1)
        return np.asarray(self._join + self._run_up * shares**2)

    def fidelity(self, times: Array) -> Array:
        """At `times`, 0 where the motion is a rough sketch, and 1 where it was animated."""
        acted = self.way.is_action * ease(times, *self.way.times[:2]) * ease(times, STEP / 2, 0.0)
        return np.asarray(ease(times, self.stood - STEP / 2, self.stood + STEP / 2) + acted)

    def joints(self, times: Array) -> Pose:
        way = self.way
        own = Pose(
            through_keys(way.times, way.keys.position, times),
            rot.unit(through_keys(way.times, rot.without_flips(way.keys.rotation), times)),
        )
        own = with_angles(own, through_keys(way.times, angles_of(way.keys), times))
        joints = own.mix(self._clip_at(times), self._into_clip(times)[:, None])
        turns = rot.about_up(self._angle * self._turned(times))
        joints[:, 0] = about(way.keys.position[-1, 0], turns) @ joints[:, 0]
        return joints

    def _clip_at(self, times: Array) -> Pose:
        """The clip in joint space, standing where the last key does and facing its way."""
        bodies, last = self._physique.bodies, self.way.keys[-1:]
        clip = sampled(self._clip.targets[:, : len(bodies)], self.rows(times))
        floor = self._physique.bottom(to_world(bodies, last))[0]
        origin = clip.position[0, 0] * LEVEL + self.floor * UP
        place = last.position[0, 0] * LEVEL + floor * UP - rot.rotate(self.heading, origin)
        clip[:, 0] = Pose(place, self.heading) @ clip[:, 0]
        return clip

    def _timing(self, seconds: float, tempo: float) -> Array:
        """(frames,): the beat of each. The `seconds` are up to the end of the first step."""
        first, up = self.way.times[0], self.steps[0].end if self.steps else 0.0
        natural = beat(self._physique) * tempo
        pace = max(seconds - LEAD_IN, LEAD_IN) / (up - first) if seconds else natural
        beats = np.linspace(first, self.end, 200)
        later = natural * np.clip(pace / natural, *_HASTE)
        paces = pace + (later - pace) * ease(beats, 0.0, up + STEP)
        clock = LEAD_IN + np.append(0, np.cumsum(paces[1:] * np.diff(beats)))
        frames = max(round(clock[-1] * self._clip.fps), 4)
        return np.asarray(np.interp(np.linspace(0, clock[-1], frames + 1), clock, beats))

    def _turned(self, times: Array) -> Array:
        shares = np.clip(times / self.stood, 0, 1)
        return np.asarray((shares + ease(shares)) / 2)

    def _into_clip(self, times: Array) -> Array:
        """The clip's share of the pose, which grows over the last two steps or after an action."""
        first = max(self.stood - 2 * STEP, 0.0 if self.way.is_action else -STEP / 2)
        return np.asarray(ease(times, first, self.stood))

    def _stepping(self, stand: Pose) -> list[Contact]:
        """The steps that turn the body, near foot first. Four legs step in diagonal pairs."""
        legs = self.limbs[: len(self._anatomy.legs)]
        if not legs:
            return []
        feet = np.array([leg.end_in(stand).position for leg in legs]) * LEVEL
        radius = max(float(rot.length(feet - feet.mean(0)).max()), 1e-9)
        most = min(_TURN, _SIDESTEP * legs[0].length / radius)
        count = 1 + self.way.is_action + int(np.ceil(max(abs(self._angle) - _TWIST, 0) / most))
        ends = STEP * np.arange(1, count + 1) + 0.25 * (_FIRST_STEP - STEP)
        starts = np.append(ends[0] - (STEP if self.way.is_action else _FIRST_STEP), ends)
        return [
            Contact("toes", place, starts[step], ends[step])
            for step in range(count)
            for place in range(len(legs))
            if (place + place // 2 + step) % 2 == 0
        ]

    def _joining(self, in_time: int) -> tuple[int, Array]:
        """The row at which to take up the clip, and whether each leg stands on it.

        A clip that travels is joined a little late, on the feet that the last step leaves down.
        """
        clip, legs = self._clip, self.limbs[: len(self._anatomy.legs)]
        last = min(in_time, len(clip) - 1)
        if not (legs and last):
            return in_time, np.ones(len(legs), bool)
        rows = np.arange(max(last - round(_LOOK_BACK * clip.fps), 0), last + 1)
        motion = clip.motion[rows]
        order = [[own.hip for own in self._anatomy.legs].index(leg.hip) for leg in legs]
        stands = feet_down(clip.character, motion, clip.fps)[:, order]
        if stands[len(rows) // 2 :].all() or in_time > last:
            return in_time, stands[-1]
        lifted = {step.limb for step in self.steps if step.end == self.stood}
        down = [place for place in range(len(legs)) if place not in lifted]
        costs = (last - rows) / len(rows) * 0.1 + (~stands[:, down]).sum(1)
        for leg in (legs[place] for place in down):
            astride = (leg.end_in(motion).position - motion.position[:, leg.hip]) * LEVEL
            costs += rot.length(astride) / leg.length
        return int(rows[costs.argmin()]), stands[costs.argmin()]

    def contacts(self) -> list[Contact]:
        """The contacts of the way, with those of the feet broken by the steps."""
        contacts = [contact for contact in self.way.route.contacts if np.isfinite(contact.end)]
        lasting = {(c.part, c.limb): c.start for c in self.way.route.contacts if np.isinf(c.end)}
        last = self.end if self._stands.all() else self.stood + PEEL
        for place, stands in enumerate(self._stands):
            for part in ("toes", "heel") if len(self._stands) == 2 else ("toes",):
                start = lasting.get((part, place), -PEEL if self.way.is_action else np.inf)
                for step in (step for step in self.steps if step.limb == place):
                    contacts.append(Contact(part, place, start, step.start))
                    start = step.end
                contacts.append(Contact(part, place, start, last if stands else 0.0))
        return [
            contact for contact in contacts if max(contact.start, self.way.times[1]) < contact.end
        ]


def facing(anatomy: Anatomy, pose: Pose) -> float:
    """The angle about Z at which a pose stands, going by its hips and its feet."""
    bodies = (0, *(leg.foot for leg in anatomy.legs))
    left = np.sum([rot.to_matrix(anatomy.turn(pose, body))[:, 1] for body in bodies], 0)
    return float(np.arctan2(-left[0], left[1]))
