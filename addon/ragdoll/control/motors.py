"""From an animator's sliders to springs, dampers and force limits."""

from dataclasses import dataclass, replace

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease, slewed
from ..maths.rotation import Array
from ..model.shot import EARTH_GRAVITY, Character, Mode

SWITCH_TIME = 0.25  # seconds over which a body takes on a new mode or more strength
DOWN = 0.2  # the strength under which a joint has let go of the animation

_JOINT_HERTZ, _ROOT_HERTZ, _LOOSE_HERTZ = 8.0, 4.0, 1.3
_LOOSE_DAMPING = 0.35
_CARRY = 2.0  # a joint's limit, in torques that hold its limb out level
_VIGOUR = 1.0  # plus this much of what the animation asks, or a sprint never finds its step again
_LIFT, _UPRIGHT = 1.0, 0.5  # the root's limits, in weights and weights times size
_LIMP_DRAG, _SLACK_DRAG = 4.0, 0.3  # per second: of a limp character, and of one limp joint
_LOCK_DRAG, _LOCK_RATE, _LOCK_FORCE = 1e5, 60.0, 1e5  # a keyframed joint is a motor beyond reason


@dataclass(frozen=True)
class Gains:
    """Rows are the root's position, the root's rotation, then each joint; columns are X, Y, Z."""

    inertia: Array  # (rows, 1): what each row moves, in kg or kg m²
    stiffness: Array  # the same array for as long as only `limit` changes
    damping: Array  # toward the target's velocity
    drag: Array  # toward rest
    limit: Array  # (rows + 1,): on the size of a row's force; the first row's pull, then its lift
    anticipation: Array  # (rows, 1): share of the target's acceleration that is supplied
    support: Array  # (rows, 1): share of gravity that is cancelled


@dataclass(frozen=True)
class Condition:
    """What has become of a character in the course of a shot."""

    strength: float
    tone: Array  # (bodies,): each one's own strength
    stun: Array  # (bodies,): what a hit has left of its stiffness
    effort: Array  # (bodies,): what is left of its limit, where a pin has taken over
    pull: float  # the root's limit along the ground, in weights
    lift: float  # share of its limit upward
    stillness: float  # seconds for which a limp character has lain


class Motors:
    def __init__(self, character: Character, fps: float, targets: Array) -> None:
        """`targets` are the joints' rotations: (frames, bodies, 4)."""
        self._character = character
        bodies, size = character.bodies, character.size
        load, inertia = bodies.carried() @ bodies.masses, carried_inertia(character)
        self._inertia = np.concatenate([[character.mass], inertia])[:, None]
        self._limit = _CARRY * EARTH_GRAVITY * np.sqrt(load * inertia)
        self._limit = self._limit + _VIGOUR * inertia * _briskness(targets, fps)
        self._limit[:, 0] = _UPRIGHT * character.weight * size
        self._levers, parents = np.sqrt(inertia / load), bodies.parents.tolist()
        self._chain = [(b, p) for b, p in enumerate(parents) if p > 0 and parents.count(p) == 1]
        self._hertz = np.where(bodies.parents < 0, _ROOT_HERTZ, _JOINT_HERTZ)
        self._rows = np.concatenate([[0], np.arange(len(bodies))])
        controls = character.controls
        keyframed = controls.mode == Mode.KEYFRAMED
        # A keyframed body on a keyframed parent, or at the root, needs only its joint held fast.
        held = keyframed & (keyframed[:, bodies.parents] | (bodies.parents < 0))
        self.locks = slewed(held, 1 / (SWITCH_TIME * fps))
        springs = controls.looseness, controls.frequency, controls.damping_ratio
        self._settings = np.hstack([self.locks, *springs, controls.twist, controls.swing])
        self._last: tuple[object, Gains] | None = None

    def gains(self, frame: int, condition: Condition) -> Gains:
        # Not before the way back to the animation has begun, or it would snap there.
        lock = self.locks[frame] * ease(condition.strength, DOWN, 2 * DOWN)
        strength = np.maximum(condition.strength * condition.tone, lock)
        limit = self._limits(frame, condition, lock, strength)
        tracks = self._settings[frame], condition.tone, condition.stun
        inputs = condition.strength, condition.stillness, *(track.tobytes() for track in tracks)
        if not self._last or self._last[0] != inputs:
            self._last = inputs, self._springs(frame, condition, lock, strength)
        return replace(self._last[1], limit=limit)

    def _limits(self, frame: int, condition: Condition, lock: Array, strength: Array) -> Array:
        force, weight = self._character.controls.max_force[frame] * strength, self._character.weight
        root = [condition.pull * condition.stun[0], _LIFT * condition.lift]
        joints = self._limit[frame] * force * condition.effort * condition.stun
        limit = np.concatenate([np.multiply(root, weight * force[0]), joints])
        if lock.any():
            limit += weight * (_LOCK_FORCE ** lock[np.append(0, self._rows)] - 1)
        return limit

    def _springs(self, frame: int, condition: Condition, lock: Array, strength: Array) -> Gains:
        """All but the limit."""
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
        anticipation = np.where(is_custom, lock, 1 - loose**0.8) * strength

        shares = np.stack([controls.swing[frame], controls.twist[frame], controls.swing[frame]], 1)
        shares = shares[rows]
        shares[0] = 1
        omega = (2 * np.pi * hertz * strength**2 * condition.stun)[rows, None] * shares**2
        damping, stiffness = 2 * ratio[rows, None] * omega, omega**2
        held = lock[rows, None]
        damping = damping + (_LOCK_DRAG**held - 1)
        stiffness = stiffness + (_LOCK_DRAG**held - 1) * _LOCK_RATE * held

        support = strength[rows, None]
        support[0] = ease(strength[0], 0, 0.6)  # the legs bear the rest
        inertia, drag = self._inertia, self._drag(condition, strength)
        return Gains(
            inertia,
            inertia * stiffness,
            inertia * damping,
            inertia * drag,
            np.empty(0),
            anticipation[rows, None],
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
            # Once it has lain for a while the joints set, or it would creep for ever.
            drag[1:] += 3000 * np.clip(condition.stillness - 0.3, 0, 1) ** 3
        return drag


def _briskness(targets: Array, fps: float) -> Array:
    """(frames, bodies): the joints' typical acceleration around each frame, in rad/s²."""
    spins = rot.to_vector(rot.between(targets[:-1], targets[1:])) * fps
    changes = rot.length(np.diff(spins, axis=0, prepend=spins[:1], append=spins[-1:])) * fps
    reach = round(0.3 * fps)
    totals = np.pad(np.minimum(changes, 400), ((reach + 1, reach), (0, 0)), "edge").cumsum(0)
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
