"""Turns the planned tracks of the feet into requests for the legs' joints."""

from dataclasses import dataclass, replace

import numpy as np

from ..legs import pelvis
from ..legs.stance import Foot
from ..legs.stepper import Stepper
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from ..model.shot import EARTH_GRAVITY, Character
from .intent import Intent
from .motors import Springs
from .requests import Anchor, Goal, Joints, Requests
from .senses import Senses

_STANDING, _UNLOCKING = 0.1, 0.5  # share of its motors that a loaded leg keeps; extra if straight
_LOCKED = (0.96, 0.99)  # shares of a leg's length between which the knee comes to count as straight
_SWINGING = 28.0  # the acceleration that a leg in the air can add, in radians per `Build.beat`²
_STICKING, _FLAT = 0.6, 0.09  # a foot pin's force, in weights times friction; its arm, in sizes
_ICY = 0.3  # the friction below which that pin fades
_HURRIED = 0.15  # `Build.brisk`: slower, a leg that meets a wall does not kick off from it
_GUIDING = (0.3, 0.1)  # the force that keeps a foot to its step, in weights: when near; when far
_TOES = 0.15  # the toes' stiffness, in weights times legs per radian
_SPINNING = 0.7  # the share of the hips' spin that is expected to continue
_PLAY, _WIDEST = np.radians([20, 60])  # how much hip and ankle limits widen; the widest they get


def limbered(character: Character) -> Character:
    """`character` with wider hip and ankle limits for stepping: clips stand at those limits."""
    if not (character.reflexes.balance.any() or character.reflexes.halt.any()):
        return character
    bodies, limits = character.bodies, character.bodies.limits.copy()
    joints = [body for leg in bodies.anatomy.legs for body in (leg.hip, leg.end) if body]
    reach = limits[joints] * [-1, 1]
    limits[joints] = np.maximum(reach, np.minimum(reach + _PLAY, _WIDEST)) * [-1, 1]
    return replace(character, bodies=replace(bodies, limits=limits))


@dataclass(frozen=True)
class Legwork:
    stepper: Stepper
    senses: Senses
    intent: Intent
    ask: Requests

    def bases(self, acceleration: Array, height: float, upright: Array | None) -> dict[int, Pose]:
        """By body: the expected real tracks of the root and of the bodies that carry legs.

        In the air they are turned half way to `upright`, or reaching down would fold the body.
        """
        stepper, senses, build = self.stepper, self.senses, self.stepper.build
        real, guide, times = stepper.real, stepper.guide, self.intent.shares[:, None] / stepper.fps
        sudden = real.velocity - senses.velocity - guide.acceleration / (2 * stepper.fps)
        path = sudden * times + (acceleration - guide.acceleration) * times**2 / 2
        bases = {}
        for body in {0, *(leg.trunk[-1] for leg in build.legs)}:
            now, track = senses.pose[body], guide.poses[:, body]
            move = now.position - senses.last_pose.position[body]
            move -= track.position[0] - guide.before.position[body]
            moves = track.position - track.position[0] + move * stepper.fps * times + path
            turns = rot.from_vector(_SPINNING * guide.spin_beside(senses.spins, body) * times)
            own = rot.multiply(track.rotation, rot.inverse(track.rotation[0]))
            turns = rot.multiply(rot.multiply(turns, own), now.rotation)
            bases[body] = Pose(now.position + moves, turns)
        self.ask.positions = Joints([0], bases[0].position[:, None].copy())
        if upright is not None:
            root = Pose(bases[0].position, rot.mix(bases[0].rotation, upright, np.array(0.5)))
            return {body: root @ bases[0].inverse() @ base for body, base in bases.items()}
        # A straight knee has to be bent before it can give.
        excess = (stepper.stretches - pelvis.STRAIGHT)[stepper.planted].max(initial=0) * build.leg
        for base in bases.values():
            base.position[:, 2] -= np.clip(real.centre[2] - height, 0, max(excess, 0))
        return bases

    def pose(
        self, feet: tuple[Foot, ...], tracks: Pose, bases: dict[int, Pose], bears: Array
    ) -> None:
        stepper, ask, build = self.stepper, self.ask, self.stepper.build
        count, shares = len(build.character.bodies), self.intent.shares[:, None, None]
        slack, vigour, toes = np.ones(count), np.zeros(count), np.zeros(count)
        jolted, lefts = np.arange(count + 1) < 2, build.lefts(stepper.real.ankles)
        for index, leg in enumerate(build.legs):
            track, last, own = tracks[:, index], stepper.stance.feet[index], list(leg.bodies)
            ask.goals += (Goal(leg, track.position, track.rotation, bases[leg.trunk[-1]]),)
            swivel = np.clip(stepper.twists[index] - stepper.turned, -0.5, 0.5)
            ask.turn([leg.hip], swivel * UP + 0 * shares)  # the knee goes with the foot
            if leg.extremity[1:]:  # toes stay flat
                heels = last.heel + (feet[index].heel - last.heel) * shares
                ask.turn([leg.extremity[1]], -heels * lefts[index])
                toes[list(leg.extremity[1:])] = _TOES * build.character.weight * build.unit
            if bears[index] and not stepper.guide.is_running:
                jolted[1:][own] = True
                slack[list(leg.segments)] = _STANDING
                slack[list(leg.segments[1:])] += _UNLOCKING * ease(
                    stepper.stretches[index], *_LOCKED
                )
                self._plant(index, track)
            elif not bears[index]:
                is_free = not any(c.is_wall and c.body in own for c in self.senses.contacts)
                if is_free or rot.length(stepper.speed) > _HURRIED * build.brisk:
                    vigour[own] = _SWINGING / build.beat**2
                if last.step and last.step.frames and is_free:
                    ask.anchors += (Anchor(leg.foot, track, _GUIDING, is_posed=True),)
        ask.slack, ask.vigour, ask.jolted = slack, vigour, jolted
        ask.springs = Springs(toes, 0.03 * toes, 0.2 * toes)

    def _plant(self, index: int, track: Pose) -> None:
        """Pin a planted foot. Friction holds it only under a load, so it would wander."""
        build, friction = self.stepper.build, min(self.stepper.real.frictions[index], 1)
        grip = _STICKING * friction * ease(friction, 0, _ICY) * self.intent.muscles.strength
        grip *= 1 + float(rot.length(self.stepper.real.felt)) / EARTH_GRAVITY  # the foot digs in
        grip *= (build.unit / build.leg) ** 0.5  # a tall body levers short legs about
        if index not in self.intent.foot_shifts:
            foot = build.feet[index]
            self.ask.anchors += (Anchor(foot, track, (grip, grip), is_posed=True, lever=_FLAT),)
