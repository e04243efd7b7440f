"""Holds bodies in the world, with servos from the scene's anchor."""

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.easing import ease
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Pin
from .rigid_bodies import RigidBodies

_CLOSING = 0.7  # share of its gap that a pin closes in a step
_BRAKING = 10.0  # it closes in no faster than it can stop at this rate, in scales a second²
_TURN_SCALE = 10.0  # radians; the scale of a distance is the character's size
_NEAR = 0.02  # scales


def hold_pins(
    rigid: RigidBodies, pins: list[Pin], row: int, past: Pose, world: Pose, step: float, size: float
) -> None:
    """Set the servos for the step after `row`. The last step took the bodies from `past`."""
    before, now = past[rigid.pinned], world[rigid.pinned]
    back = rot.inverse(rigid.built.rotation[rigid.pinned])
    start, end = now.copy(), now.copy()
    forces, torques, grips = np.zeros((3, len(now), 1))
    for pin in pins:
        index = rigid.pinned.index(pin.body)
        start[index], end[index] = pin.target[row], pin.target[row + 1]
        forces[index], torques[index], grips[index] = pin.force, pin.torque, pin.grip

    def orders(move: Array, gap: Array, moved: Array, limit: Array, scale: float) -> list[Array]:
        """The speed; the force toward the place; and the force in any direction, once there."""
        distance = np.maximum(rot.length(gap), 1e-12)[:, None]
        closing = np.minimum(_CLOSING / step, np.sqrt(_BRAKING * scale * grips**4 / distance))
        speed, far = move / step + closing * gap, ease(distance / scale, 0, _NEAR)
        # A pull straight at a place out of reach would leave the limb swinging like a pendulum.
        pull = limit * far * rot.unit(speed - moved / step)
        return [rot.rotate(back, speed), rot.rotate(back, pull), limit * (1 - far)]

    ways = (start, end), (now, start), (before, now)
    move, gap, moved = (to.position - since.position for since, to in ways)
    velocities, pulls, slack = orders(move, gap, moved, forces, size)
    rigid.pins.slide(velocities, np.abs(pulls) + slack)
    move, gap, moved = (_turn(since, to) for since, to in ways)
    spins, twists, slack = orders(move, gap, moved, torques, _TURN_SCALE)
    rigid.pins.turn(rot.to_matrix(rot.multiply(back, now.rotation)), spins, twists, slack[:, 0])


def _turn(start: Pose, end: Pose) -> Array:
    """In the world's axes."""
    return rot.to_vector(rot.multiply(end.rotation, rot.inverse(start.rotation)))
