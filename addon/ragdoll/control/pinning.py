"""How hard a body is held in the world, and what that leaves to the motors of its limb."""

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..model.command import Pin
from .intent import Intent
from .senses import Senses

_OUT_OF_REACH = (0.01, 0.08)  # sizes from its place: where a pin starts to give up, and has
_LEVER = 0.03  # sizes: a pin's torque is its force on this arm
_LIMB_SHARE = 0.15  # of its limits that a limb keeps, so that its motors do not fight the pin


def pin_body(
    senses: Senses,
    intent: Intent,
    body: int,
    track: Pose,
    grip: float,
    limits: tuple[float, float],
    is_posed: bool = False,
) -> None:
    """Hold `body` on `track` (steps + 1,), in place of any earlier pin.

    `limits` are in weights: on the spot, and once it is clear that the place cannot be reached.
    A limb that `is_posed` to reach the track agrees with the pin, and keeps its force.
    """
    character = senses.character
    miss = rot.length(track.position[0] - senses.pose.position[body]) / character.size
    near, far = grip**2 * np.array(limits)
    given_up = ease(miss, *_OUT_OF_REACH)
    force = character.weight * (near + (far - near) * given_up * intent.muscles.strength)
    intent.pins.append(Pin(body, track, force, _LEVER * force * character.size, grip))
    if not is_posed:
        limbs, left = character.bodies.limbs(), intent.muscles.unpinned
        line = limbs == limbs[body] if limbs[body] >= 0 else body
        left[line] = np.minimum(left[line], 1 - (1 - _LIMB_SHARE) * grip)
