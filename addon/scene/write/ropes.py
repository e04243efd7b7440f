"""Shows each hold's rope as a keyed curve. A later bake keeps the curve, and replaces its keys."""

from collections.abc import Iterable
from typing import cast as as_type

import bpy
import numpy as np
from bpy.types import Curve, Object, Scene

from ... import settings
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Shot
from ...ragdoll.planning.rope import rope_shapes
from ...ragdoll.report.holding import as_played
from ...ragdoll.report.outcome import CharacterResult
from ..curves import remove_action, write_keys
from ..timing import key_times

_THICKNESS = 0.007  # the radius, in sizes of the holder
_ROPE = "_sinew_rope"  # marks the curve, for when its hold has been deleted

Ropes = dict[str, tuple[Array, float]]  # by hold: (frames, points, 3) and a radius, in scene units


def shape_ropes(shot: Shot, outcomes: list[CharacterResult], scale: float) -> Ropes:
    motions, ropes = {outcome.character.name: outcome.motion for outcome in outcomes}, {}
    for outcome in outcomes:
        holder = outcome.character
        played = (as_played(hold, outcome.performance) for hold in holder.holds)
        for hold in (hold for hold in played if hold.length and hold.frames):
            other = (
                holder.anchors[hold.other]
                if hold.is_anchored
                else motions[hold.other][:, hold.other_body]
            )
            assert hold.point is not None
            hand = outcome.motion[:, hold.body].apply(holder.bodies.centres[hold.body])
            held = range(hold.frame + hold.lead, hold.frame + hold.frames + 1)
            shapes = rope_shapes(shot, hand, other.apply(hold.point), hold.length, held)
            ropes[hold.name] = shapes / scale, _THICKNESS * holder.size / scale
    return ropes


def write_ropes(scene: Scene, ropes: Ropes, frames: range) -> None:
    """Key a curve for each of `ropes`, and delete the scene's other ropes."""
    curves: dict[str, Object] = {}
    for obj in list(scene.objects):
        hold = settings.of(obj).hold.rope_of
        if hold and hold.name in ropes and hold.name not in curves:
            curves[hold.name] = obj
        elif obj.get(_ROPE) and not obj.library:
            _delete(obj)
    for name, (shapes, radius) in ropes.items():
        obj = curves.get(name) or _new_rope(scene, scene.objects[name], radius)
        obj.matrix_basis.identity()
        curve = as_type(Curve, obj.data)
        places = np.pad(shapes, ((0, 0), (0, 0), (0, 1)), constant_values=1)
        curve.splines.clear()
        spline = curve.splines.new("NURBS")
        spline.points.add(shapes.shape[1] - 1)
        spline.use_endpoint_u, spline.order_u, spline.resolution_u = True, 3, 4
        for index, point in enumerate(spline.points):
            point.co = places[0, index]
            write_keys(curve, point.path_from_id("co"), key_times(scene, frames), places[:, index])


def remove_ropes(holds: Iterable[Object]) -> None:
    for obj in [obj for obj in bpy.data.objects if settings.of(obj).hold.rope_of in holds]:
        _delete(obj)


def _new_rope(scene: Scene, hold: Object, radius: float) -> Object:
    curve = bpy.data.curves.new(f"{hold.name} Rope", "CURVE")
    curve.dimensions, curve.bevel_depth, curve.use_fill_caps = "3D", radius, True
    obj = bpy.data.objects.new(curve.name, curve)
    settings.of(obj).hold.rope_of, obj[_ROPE] = hold, True
    scene.collection.objects.link(obj)
    return obj


def _delete(obj: Object) -> None:
    curve = as_type(Curve, obj.data)
    bpy.data.objects.remove(obj)
    if not curve.users:
        remove_action(curve)
        bpy.data.batch_remove([curve])
