"""The pull of seams, which the motors deliver as they do a hold's."""

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.model.cloth import SEAM_DAMPING, Seams
from .muscles import Muscles


def pull_seams(muscles: Muscles, seams: Seams, step: float) -> None:
    """Add it to what `muscles` plan for the next step."""
    (past, world, *_), centres = muscles.save(), muscles.dynamics.centres
    ends = seams.ends(world)
    ways = ends[:, ::-1] - ends
    lengths = rot.length(ways[:, 0])
    parting = (lengths - seams.lengths(past)) / step
    stretch = np.maximum(lengths - seams.slack, 0) + SEAM_DAMPING * parting
    forces = rot.unit(ways) * (seams.stiffness(step) * stretch)[:, None, None]
    total = np.zeros((2, len(centres), 3))
    np.add.at(total[0], seams.bodies, forces)
    np.add.at(total[1], seams.bodies, rot.cross(ends - centres[seams.bodies], forces))
    muscles.add_force(muscles.dynamics.at_joints(total[0], total[1]))
