"""Keeps on a physics rig what the overlay draws of the animation's weight."""

import numpy as np
from bpy.types import Object

from ...ragdoll.model.verdict import Verdict

# Custom properties, with four numbers for each frame. Places are in scene units.
PATH = "_sinew_path"  # its fault, and x, y, z of the centre of mass
ARCS = "_sinew_arcs"  # only in flights: the frame, and x, y, z of where gravity would have that


def write_weight(rig: Object, verdict: Verdict | None, frames: range, scale: float) -> None:
    if verdict:
        rig[PATH] = np.column_stack([verdict.faults, verdict.centres / scale]).ravel().tolist()
        arcs = np.column_stack([frames, verdict.arcs / scale])
        rig[ARCS] = arcs[np.isfinite(arcs).all(1)].ravel().tolist()
