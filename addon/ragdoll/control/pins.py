"""Bodies held in the world: pinned, keyframed below a simulated parent, or planted feet."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease, slewed
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.joint_space import steps_after
from ..model.shot import Character, Mode
from .footing import planted
from .motors import DOWN, SWITCH_TIME

# Force limits in weights: on the spot, and once it is clear that the place cannot be reached.
_PINNED, _KEYFRAMED, _PLANTED = (3.0, 0.15), (8.0, 1.5), (2.0, 0.1)
_TREAD = 0.002  # sizes by which a planted foot is aimed into the ground
_LIMB_EFFORT = 0.15  # of a limb whose end is held, so that its motors do not fight the pin


@dataclass(frozen=True)
class Pin:
    body: int
    target: Pose  # (steps + 1,) in the world
    force: float  # limits
    torque: float
    grip: float = 1.0  # rises from 0 as it takes hold


def pinnable(character: Character) -> list[int]:
    """The bodies that may be pinned at some time in the shot."""
    feet = [leg.foot for leg in character.legs]
    held = np.flatnonzero(np.logical_or(*_held(character)).any(0))
    return sorted({*held.tolist(), *feet})


def _held(character: Character) -> tuple[Array, Array]:
    """(frames, bodies): where a body is pinned, and where only a pin can keep it keyframed."""
    mode, parents = character.controls.mode, character.bodies.parents
    keyframed = mode == Mode.KEYFRAMED
    return mode == Mode.PINNED, keyframed & ~keyframed[:, parents] & (parents >= 0)


class Pins:
    def __init__(self, character: Character, fps: float, steps: int) -> None:
        self._character, self._fps, self._steps = character, fps, steps
        rise = 1 / (SWITCH_TIME * fps)
        self._pinned, self._keyframed = (slewed(held, rise) for held in _held(character))
        self._limbs = character.bodies.limbs()
        self._places = {}
        for body in pinnable(character):
            place = character.pins.get(body, character.motion[:, body])
            self._places[body] = Pose(place.position, rot.without_flips(place.rotation))

    @cached_property
    def planted_feet(self) -> Array:
        return planted(self._character, self._fps)

    def hold(
        self,
        frame: int,
        actual: Pose,
        shift: Array,
        strength: float,
        footing: Array,
        grounded: Container[int],
    ) -> tuple[list[Pin], Array]:
        """This frame's pins, and the share of its limit that is left to each joint.

        `footing` (bodies,) says how far each foot may be planted, and `grounded` which limbs stand.
        """
        character = self._character
        weights = np.zeros((3, len(character.bodies)))
        weights[0] = self._pinned[frame]
        weights[1] = self._keyframed[frame] * ease(strength, 0, DOWN)
        if footing.any():
            feet = [leg.foot for leg in character.legs]
            is_free = character.controls.mode[frame, feet] == Mode.MOTOR
            weights[2, feet] = self.planted_feet[frame] * footing[feet] * is_free
        pins, effort = [], np.ones(len(character.bodies))
        for body in np.flatnonzero(weights.any(0)).tolist():
            target, grip = steps_after(self._places[body], frame, self._steps), weights[:, body]
            if body not in character.pins:
                target.position[:] += shift
            if grip[2] and self._limbs[body] in grounded:  # the ground may be above the animation's
                rise = actual.position[body, 2] - target.position[0, 2]
                target.position[:, 2] += max(rise - _TREAD * character.size, 0)
            miss = rot.length(target.position[0] - actual.position[body]) / character.size
            near, far = grip**2 @ np.array([_PINNED, _KEYFRAMED, _PLANTED])
            force = character.weight * (near + (far - near) * ease(miss, 0.01, 0.08) * strength)
            pins.append(Pin(body, target, force, 0.03 * force * character.size, grip.max()))
            line = self._limbs == self._limbs[body] if self._limbs[body] >= 0 else body
            effort[line] = np.minimum(effort[line], 1 - (1 - _LIMB_EFFORT) * grip.max())
        return pins, effort
