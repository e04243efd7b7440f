"""From an animator's sliders to springs, dampers and force limits."""

from dataclasses import dataclass, replace

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease, slewed
from ..maths.rotation import Array
from ..model.command import Gains, Support
from ..model.course import Clip
from ..model.shot import DOWN, EARTH_GRAVITY, SWITCH_TIME, Character, Mode

FREE_PULL = 0.7  # weights: the most that the root is pulled along the ground

_JOINT_HERTZ, _ROOT_HERTZ, _LOOSE_HERTZ = 8.0, 4.0, 1.3
_RIGHTING_HERTZ = 1.5  # of the root, while it balances
_LOOSE_DAMPING = 0.35
_CARRY = 2.0  # a joint's torque limit, in torques that hold its limb out level
_LIFT, _UPRIGHT = 1.0, 0.5  # the root's most lift, in weights; most torque, in weights times size
_LIMP_DRAG, _SLACK_DRAG = 4.0, 0.3  # per second: of a limp character, and of one limp joint
_CARRYING = 0.6  # the strength from which the root bears all the weight; below it the legs do
_SET_AFTER, _SET_DRAG = 0.3, 3000.0  # seconds of lying still until joints stiffen; drag per second
_BRISK_TIME, _BRISKEST = 0.3, 400.0  # seconds averaged to each side; rad/s² above which it is a pop
_LOCK_DRAG, _LOCK_RATE, _LOCK_FORCE = 1e5, 60.0, 1e5  # a keyframed joint is a very strong motor


@dataclass(frozen=True)
class Springs:
    """Plain springs toward the target, on top of what a joint has. All are (bodies,).

    They cancel no gravity and anticipate nothing, which would be wrong on a base that falls.
    """

    stiffness: Array  # newton metres a radian
    damping: Array
    limit: Array

    def __add__(self, other: "Springs") -> "Springs":
        return Springs(*map(np.add, vars(self).values(), vars(other).values()))


@dataclass
class Condition:
    """What behaviours make of a character's muscles on one frame."""

    body_strength: Array  # (bodies,): the strength of each joint
    stun: Array  # (bodies,): the share of stiffness and force limit that is left after a blow
    slack: Array  # (bodies,): the share of force limit left where a pin or the ground takes over
    vigour: Array  # (bodies,): the acceleration that each joint must be able to add, in rad/s²
    strength: float = 1.0
    pull: float = FREE_PULL  # the root's limit along the ground, in weights
    lift: float = 1.0  # share of the root's upward limit
    borne: float = 1.0  # scales the root's motor: 0 once nothing is under the character
    foresight: float = 1.0  # share of the target's acceleration that the motors supply
    stillness: float = 0.0  # seconds for which a limp character has lain
    springs: Springs | None = None

    @classmethod
    def fresh(cls, count: int) -> "Condition":
        return cls(np.ones(count), np.ones(count), np.ones(count), np.zeros(count))


def locks(character: Character, fps: float) -> Array:
    """(frames, bodies): how far each joint is held fast to the animation.

    Only keyframed bodies are locked, and only at the root or on a keyframed parent.
    """
    keyframed, parents = character.controls.mode == Mode.KEYFRAMED, character.bodies.parents
    return slewed(keyframed & (keyframed[:, parents] | (parents < 0)), 1 / (SWITCH_TIME * fps))


class Motors:
    def __init__(self, character: Character, fps: float) -> None:
        self._character = character
        bodies = character.bodies
        load, inertia = bodies.carried() @ bodies.masses, carried_inertia(character)
        self._inertia = np.concatenate([[character.mass], inertia])[:, None]
        self._limit = _CARRY * EARTH_GRAVITY * np.sqrt(load * inertia)
        self._levers, parents = np.sqrt(inertia / load), bodies.parents.tolist()
        self._chain = [(b, p) for b, p in enumerate(parents) if p > 0 and parents.count(p) == 1]
        self._hertz = np.where(bodies.parents < 0, _ROOT_HERTZ, _JOINT_HERTZ)
        self._rows = np.concatenate([[0], np.arange(len(bodies))])
        controls = character.controls
        self._locks = locks(character, fps)
        springs = controls.looseness, controls.frequency, controls.damping_ratio
        self._settings = np.hstack([self._locks, *springs, controls.twist, controls.swing])
        self._last: tuple[object, Gains] | None = None

    def gains(self, frame: int, condition: Condition, support: Support | None) -> Gains:
        # A joint locks only once strength is returning, or it would snap to the animation.
        lock = self._locks[frame] * ease(condition.strength, DOWN, 2 * DOWN)
        strength = np.maximum(condition.strength * condition.body_strength, lock)
        limit = self._limits(frame, condition, lock, strength)
        tracks = self._settings[frame], condition.body_strength, condition.stun
        scales = condition.strength, condition.stillness, condition.borne, condition.foresight
        inputs = *scales, support is None, *(track.tobytes() for track in tracks)
        if not self._last or self._last[0] != inputs:
            springs = self._springs(frame, condition, lock, strength)
            self._last = inputs, _supported(springs) if support else springs
        limit[:3] = (0, 0, support.righting) if support else limit[:3] * condition.borne
        gains = replace(self._last[1], limit=limit)
        return _with_springs(gains, condition.springs) if condition.springs else gains

    def _limits(self, frame: int, condition: Condition, lock: Array, strength: Array) -> Array:
        force, weight = self._character.controls.max_force[frame] * strength, self._character.weight
        root = [condition.pull * condition.stun[0], _LIFT * condition.lift]
        joints = self._limit + self._inertia[1:, 0] * condition.vigour
        joints[0] = _UPRIGHT * weight * self._character.size
        joints = joints * force * condition.slack * condition.stun
        limit = np.concatenate([np.multiply(root, weight * force[0]), joints])
        if lock.any():
            limit += weight * (_LOCK_FORCE ** lock[np.append(0, self._rows)] - 1)
        return limit

    def _springs(self, frame: int, condition: Condition, lock: Array, strength: Array) -> Gains:
        """The `Gains` without their force limits."""
        controls, rows = self._character.controls, self._rows
        loose = controls.looseness[frame] * (1 - lock)
        is_custom = ~np.isnan(controls.frequency[frame])
        # Deviation goes with 1 / frequency², so this makes it grow evenly along the slider.
        hertz = (
            (1 - loose) / self._hertz**2 + loose * self._evenness(loose) / _LOOSE_HERTZ**2
        ) ** -0.5
        ratio = _LOOSE_DAMPING + (1 - _LOOSE_DAMPING) * (1 - loose) ** 3
        hertz = np.where(is_custom, controls.frequency[frame], hertz)
        ratio = np.where(is_custom, controls.damping_ratio[frame], ratio)
        anticipation = np.where(is_custom, lock, 1 - loose**0.8) * strength * condition.foresight

        shares = np.stack([controls.swing[frame], controls.twist[frame], controls.swing[frame]], 1)
        shares = shares[rows]
        shares[0] = 1
        omega = (2 * np.pi * hertz * strength**2 * condition.stun)[rows, None] * shares**2
        damping, stiffness = 2 * ratio[rows, None] * omega, omega**2
        held = lock[rows, None]
        damping = damping + (_LOCK_DRAG**held - 1)
        stiffness = stiffness + (_LOCK_DRAG**held - 1) * _LOCK_RATE * held

        support = strength[rows, None]
        support[0] = ease(strength[0], 0, _CARRYING)
        anticipation = anticipation[rows, None]
        for root in (support[:2], anticipation[:2]):
            root *= condition.borne
        inertia, drag = self._inertia, self._drag(condition, strength)
        return Gains(
            inertia,
            inertia * stiffness,
            inertia * damping,
            inertia * drag,
            np.empty(0),
            anticipation,
            support,
        )

    def _evenness(self, loose: Array) -> Array:
        """(bodies,): how far each joint of a loose chain may give, so that the chain bends evenly.

        At one frequency a short lever would turn further, and the tip of a tail would kink.
        """
        shares = np.ones(len(loose))
        for body, parent in self._chain if loose.any() else ():
            if loose[body]:
                lever = min(self._levers[body] / self._levers[parent], 1)
                shares[body] = (shares[parent] * lever) ** min(loose[parent] / loose[body], 1)
        return shares

    def _drag(self, condition: Condition, strength: Array) -> Array:
        drag = np.zeros((len(self._rows), 3))
        if prop := self._character.prop:
            drag[0], drag[1] = prop.linear_drag, prop.angular_drag
        else:
            slack = _SLACK_DRAG * (1 - strength) + _LIMP_DRAG * (1 - condition.strength)
            drag[2:] = slack[1:, None]
            # After lying for a while the joints stiffen, or the body would creep for ever.
            drag[1:] += _SET_DRAG * max(condition.stillness - _SET_AFTER, 0) ** 3
        return drag


def _supported(gains: Gains) -> Gains:
    """`gains` with a root motor that only rights the body, softly. A `Support` does the rest."""
    omega = 2 * np.pi * _RIGHTING_HERTZ * np.array([[0], [1]])
    gains.stiffness[:2], gains.damping[:2] = gains.inertia[:2] * [omega**2, 2 * omega]
    gains.anticipation[:2] = gains.support[:2] = 1
    return gains


def _with_springs(gains: Gains, springs: Springs) -> Gains:
    """`gains` with `springs` added, except at the root, which has nothing to push against."""
    stiffness, damping, limit = gains.stiffness.copy(), gains.damping.copy(), gains.limit.copy()
    stiffness[2:] += springs.stiffness[1:, None]
    damping[2:] += springs.damping[1:, None]
    limit[3:] += springs.limit[1:]
    return replace(gains, stiffness=stiffness, damping=damping, limit=limit)


def briskness(clip: Clip) -> Array:
    """(rows, bodies): the joints' typical acceleration around each row, in rad/s².

    A joint may use that much more force, or a sprint would never find its step again.
    """
    targets, fps = clip.targets.rotation[:, : len(clip.character.bodies)], clip.fps
    spins = rot.to_vector(rot.between(targets[:-1], targets[1:])) * fps
    changes = rot.length(np.diff(spins, axis=0, prepend=spins[:1], append=spins[-1:])) * fps
    reach = round(_BRISK_TIME * fps)
    totals = np.pad(np.minimum(changes, _BRISKEST), ((reach + 1, reach), (0, 0)), "edge").cumsum(0)
    return np.asarray((totals[2 * reach + 1 :] - totals[: len(changes)]) / (2 * reach + 1))


def carried_inertia(character: Character) -> Array:
    """(bodies,): the inertia that each joint swings, across its limb, in the first pose."""
    bodies, pose = character.bodies, character.motion[0]
    axes, carried = rot.to_matrix(pose.rotation), bodies.carried()
    arms = pose.apply(bodies.centres) - pose.position[:, None]
    own = axes @ bodies.inertias @ axes.swapaxes(1, 2)
    along = axes[..., 1]
    trace = np.trace(own, axis1=1, axis2=2) + 2 * bodies.masses * rot.dot(arms, arms)
    twist = np.einsum("ji,bik,jk->jb", along, own, along) + bodies.masses * (
        rot.dot(arms, arms) - rot.dot(arms, along[:, None]) ** 2
    )
    return np.asarray((carried * (trace - twist)).sum(1) / 2)
