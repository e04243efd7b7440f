"""Puts a hit's arrow on the character that is shown, which may be far from its animation."""

import numpy as np
from bpy.types import Object, RegionView3D
from mathutils import Matrix, Vector

from .. import settings
from ..ragdoll.maths.pose import Pose
from . import joints

_SPEED = 15.0  # m/s for an arrow as long as the character: a third of that is a good shove


def across(view: RegionView3D | None) -> Vector:
    """The direction to the right of the view, along which an arrow is seen from its side."""
    return view.view_rotation @ Vector((1, 0, 0)) if view else Vector((0, 1, 0))


def move_to_shown(arrow: Object) -> None:
    """Move `arrow` from the animated body to the shown one, on the present frame."""
    hit = settings.of(arrow).hit
    rig = joints.shown_rig(hit.character)
    arrow.show_in_front = True
    if rig == hit.character or not joints.has_bones(rig, [hit.bone]):
        return
    shown, animated = (
        Pose.of(np.array(joints.world_matrix(each, hit.bone))) for each in (rig, hit.character)
    )
    move = shown @ animated.inverse()
    hit.body_moved = (*move.position, *move.rotation)
    tip = arrow.matrix_basis @ Vector((0, 0, arrow.empty_display_size))
    arrow.location += Matrix(move.matrix().tolist()) @ tip - tip


def draw_out(arrow: Object, start: Vector, end: Vector, size: float) -> None:
    """Draw `arrow` from `start` to `end`. The longer it is for that `size`, the harder it hits."""
    way = end - start
    arrow.location, arrow.empty_display_size = start, way.length
    arrow.rotation_euler = way.to_track_quat("Z", "Y").to_euler()
    settings.of(arrow).hit.speed = round(_SPEED * way.length / size, 1)
