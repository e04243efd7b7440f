"""Finds the rows of a clip that physics does not allow, and why."""

import numpy as np

from ...fitting.stances import runs
from ...maths import rotation as rot
from ...maths.rotation import Array
from ...model.verdict import Fault
from ..optimiser.support import Bearing, Needs
from ..optimiser.trial import Trial
from ..smoothing import blurred
from .footing import Footing

# What an eye notices, and a good capture stays under:
_FORCE = 0.2  # weights, unseen
_TORQUE = 0.025  # weights times sizes, unseen
_SLIDING, _SINKING = 0.02, 0.6  # sizes in one touch; a share of how deep it may stand
_CREEP = 0.15  # sizes a second that do not count as sliding
_GLANCE = 0.05  # seconds over which a force is averaged
_BRIEFEST = 0.1  # seconds that a fault lasts


def unseen(footing: Footing, change: Array) -> tuple[Array, Array]:
    """The force (rows, 3) that no contact gives; and (rows,) how much it or the torque shows."""
    stretch = footing.stretch
    given, trial = (Trial(stretch.physique, stretch.joints, each) for each in (0 * change, change))
    needs = Needs(trial, stretch.masses, stretch.rate, stretch.gravity)
    needs.wrench = blurred(needs.wrench, _GLANCE * stretch.rate)
    slack = footing.slack(_FORCE, _TORQUE)
    support = footing.support(given, spare=round(2 * _GLANCE * stretch.rate))
    missing = np.pad(Bearing(support, slack / 10).unseen(trial, needs), ((1, 1), (0, 0)), "edge")
    return missing[:, :3], rot.length((missing / slack).reshape(-1, 2, 3)).max(1)


def faults_of(footing: Footing) -> tuple[Array, Array]:
    """(rows,): the worst `Fault` of each, and the body that has it."""
    stretch, character, rate = footing.stretch, footing.stretch.character, footing.stretch.rate
    faults, bodies = np.zeros((2, len(stretch)), int)
    lows = np.where(stretch.physique.solid, footing.surfaces.lows(stretch.points), 0)
    for body, firmness in enumerate(footing.firmness.T):
        for run in runs(firmness > 0.5):
            speeds = footing.slips[run[1:-1], body] / character.size
            if (speeds - _CREEP).clip(0).sum() / rate > _SLIDING:
                faults[run], bodies[run] = Fault.SLIDES, body
    for run in runs(lows.min(1) < -_SINKING * character.sink):
        faults[run], bodies[run] = Fault.SINKS, lows[run].min(0).argmin()
    force, excess = unseen(footing, np.zeros((len(stretch), len(stretch.physique.freedoms))))
    for run in runs((excess > 1) & ~footing.flies):
        if len(run) > _BRIEFEST * rate:
            faults[run], bodies[run] = Fault.OFF_BALANCE, 0
    for flight in runs(footing.flies):
        if (excess[flight] > 1).sum() > _BRIEFEST * rate:
            hangs = (force[flight, 2] > _FORCE).sum() > _BRIEFEST * rate
            faults[flight], bodies[flight] = Fault.HANGS if hangs else Fault.OFF_ITS_ARC, 0
    return faults, bodies
