"""How a character makes up for the weight of a prop, as it does for that of its own limbs."""

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import EARTH_GRAVITY, Character
from .intent import Intent
from .motors import Springs
from .senses import Senses

_LIGHT = 0.05  # share of the character's mass that a hand carries without giving way
_HERTZ = 4.0  # of the springs with which the arm steadies that mass
_SPARE = 3.0  # the springs' limit, in torques that hold the mass out level


def carry(
    senses: Senses, intent: Intent, body: int, grip: Pose, prop: Character, hands: int, is_new: bool
) -> tuple[Array, Springs]:
    """`Link.lift` for a `prop` that one of `hands` holds at `grip`, and springs for the arm."""
    character, shot, muscles = senses.character, senses.surroundings.shot, intent.muscles
    line = character.bodies.carried()[:, body]
    arm = line & (character.bodies.limbs() == character.bodies.limbs()[body])
    strength = muscles.strength * muscles.body_strength[arm].min()
    mass = strength * min(prop.mass / hands, _LIGHT * character.mass)
    centre, inertia = prop.bodies.centres[0], prop.bodies.inertias[0] * mass / prop.mass

    reach = rot.length((senses.pose[body] @ grip).apply(centre) - senses.pose.position)
    swung, omega = arm * (mass * reach**2 + np.trace(inertia) / 2), 2 * np.pi * _HERTZ
    limit = _SPARE * EARTH_GRAVITY * np.sqrt(mass * swung)
    springs = Springs(swung * omega**2, 2 * swung * omega, limit)

    path, rate = intent.track(body) @ grip, intent.steps * shot.fps
    speeds = _speeds(path, centre) * rate
    changes = np.gradient(speeds, axis=0) * rate if intent.steps > 1 else 0 * speeds
    changes *= intent.rejoined * (1 - character.controls.looseness[senses.frame, arm].max())
    if is_new:  # the moving hand must bring the prop up to its own speed
        rows = max(senses.frame - 1, 0) + np.arange(2)
        hand, own = (senses.surroundings.motions[each.name][rows] for each in (character, prop))
        gain = _speeds(hand[:, body] @ grip, centre) - _speeds(own[:, 0], centre)
        changes[0] += gain[0] * shot.fps * rate
    axes = rot.to_matrix(path.rotation[:-1])
    inertias, spins = axes @ inertia @ axes.swapaxes(1, 2), speeds[:, 3:]
    torques = rot.dot(inertias, changes[:, None, 3:])
    torques += intent.rejoined * rot.cross(spins, rot.dot(inertias, spins[:, None]))
    return np.hstack([mass * (changes[:, :3] - shot.gravity_at(senses.frame)), torques]), springs


def _speeds(path: Pose, centre: Array) -> Array:
    """(rows - 1, 6): the move of the `centre` and the turn between rows, in the world."""
    turns = rot.multiply(path.rotation[1:], rot.inverse(path.rotation[:-1]))
    return np.hstack([np.diff(path.apply(centre), axis=0), rot.to_vector(turns)])
