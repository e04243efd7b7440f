"""A character in the overlay: its bodies and joints, and its marks."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Vector

from .. import settings
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.write import physics_rig
from ..settings.bone import BoneSettings
from . import joints, marks, selection, state
from .canvas import Canvas
from .figures import Body, Figure
from .handles import AXIS_COLORS
from .joints import PosedJoint
from .marks import PINNED
from .typed import Context, bones_of, owner_of

STRONG, LIMP = np.array([0.15, 0.85, 0.45]), np.array([0.95, 0.2, 0.3])
KEYFRAMED = np.array([0.25, 0.5, 1.0])
PRESENT, TARGET, AT_LIMIT = (1.0, 1.0, 1.0), (0.1, 0.9, 1.0), (1.0, 0.05, 0.05)
LEG, ARM = (0.55, 0.3, 1.0), (1.0, 0.2, 0.6)
_CONE, _FAN = (1.0, 0.6, 0.15), AXIS_COLORS[1]
_SMALL = 0.4  # of a joint that is not selected


def add_character(
    canvas: Canvas, context: Context, armature: Object, figure: Figure, toward: Array
) -> None:
    """Draw a character's overlay. `toward` is the direction of the viewer."""
    own, rig = state.current(), joints.shown_rig(armature)
    rigs = dict.fromkeys((rig, armature) if settings.of(armature).view == "BOTH" else (rig,))
    selected = {bone.name for bone in selection.selected_bones(armature)}
    if context.mode != "POSE":  # an imported rig has all its bones selected
        selected &= {getattr(selection.active_bone(armature), "name", "")}
    if not all(joints.has_bones(each, figure.bodies) for each in (rig, armature)):
        return
    # The joints cost several times as much as the shapes, and would slow playback down.
    is_every_joint = own.show_joints == "ALL" and not context.screen.is_animation_playing
    for body in figure.bodies.values():
        bone = bones_of(armature)[body.bone]
        is_selected = body.bone in selected
        for each in rigs if own.show_shapes else ():
            alpha = 0.12 if each != rig else 0.55 if is_selected else 0.3
            _add_shape(canvas, bone, body, each, toward, alpha)
        if body.parent and (is_every_joint or (is_selected and own.show_joints != "NONE")):
            joint, target = (joints.posed(armature, each, figure, body) for each in (rig, armature))
            _add_joint(canvas, settings.of(bone), joint, target, is_selected)
        if own.show_marks and settings.of(bone).mode == "PINNED":
            marks.add_pin(canvas, bone, rig, 0.025 * figure.size)
    if own.show_limbs:
        _add_limbs(canvas, rig, figure)
    if own.show_marks:
        marks.add_holds(canvas, context.scene, armature, rig)
        marks.add_contacts(canvas, context.scene, rig)
    if own.show_balance:
        marks.add_weight(canvas, cast.physics_rig(armature) or armature)
        marks.add_centre_of_mass(canvas, context.scene, armature, rig, figure)
        marks.add_steps(canvas, context.scene, rig, 0.05 * figure.size)


def body_color(bone: PoseBone, rig: Object) -> Array:
    """The colour of the bone's body. Only a physics `rig` knows that it has been knocked down."""
    strength = settings.of(owner_of(bone)).strength * (1 - rig.get(physics_rig.LIMP, 0))
    if settings.of(bone).mode == "MOTOR":
        return np.asarray(LIMP + (STRONG - LIMP) * strength * settings.of(bone).strength)
    held = PINNED if settings.of(bone).mode == "PINNED" else KEYFRAMED
    return np.asarray(LIMP + (held - LIMP) * strength)


def _add_limbs(canvas: Canvas, rig: Object, figure: Figure) -> None:
    """Draw a line through the joints of each limb, on to the middle of its foot or hand."""

    def middle(bone: str) -> Vector:
        return joints.world_matrix(rig, bone) @ Vector(figure.bodies[bone].centre.tolist())

    for limbs, color in ((figure.legs, LEG), (figure.arms, ARM)):
        for bones in limbs:
            line = [
                *(joints.world_matrix(rig, bone).translation for bone in bones),
                middle(bones[-1]),
            ]
            canvas.add("NEEDLES", [point for ends in pairwise(line) for point in ends], color)
    if figure.head:
        canvas.add("POINTS", middle(figure.head), LEG)


def _add_shape(
    canvas: Canvas, bone: PoseBone, body: Body, rig: Object, toward: Array, alpha: float
) -> None:
    matrix = np.array(joints.world_matrix(rig, body.bone))
    facing = rot.unit(body.normals @ matrix[:3, :3].T) @ toward
    points = body.centre + body.triangles[facing > 0] * settings.of(bone).shape_scale
    shades = np.repeat(0.45 + 0.55 * facing[facing > 0], 3)
    canvas.add(
        "TRIS",
        points @ matrix[:3, :3].T + matrix[:3, 3],
        np.outer(shades, body_color(bone, rig)),
        alpha,
    )


def _add_joint(
    canvas: Canvas, own: BoneSettings, joint: PosedJoint, target: PosedJoint, is_selected: bool
) -> None:
    if is_selected and state.current().handles == "JOINT":
        for axis, color in zip(joint.axes.T, AXIS_COLORS, strict=True):
            canvas.add("NEEDLES", [joint.pivot, joint.pivot + joint.radius * axis], color)
        return
    alpha = 1.0 if is_selected else 0.7
    joint = joint if is_selected else replace(joint, radius=_SMALL * joint.radius)
    pivot, (bend, twist, side), middle = joint.pivot, joint.bounds, joint.middle()
    aimed = replace(joint, axes=joint.rest @ target.rest.T @ target.axes)
    if own.joint == "HINGE":
        canvas.fan(
            pivot, joint.swung(np.linspace(bend[0], bend[1], 25), 0.0), _CONE, alpha, [0, -1]
        )
    elif own.joint == "BALL":
        around = np.linspace(0, 2 * np.pi, 33)
        rim = joint.swung(
            _reach(np.cos(around), bend, middle[0]), _reach(np.sin(around), side, middle[2])
        )
        canvas.fan(pivot, rim, _CONE, alpha, [0, 8, 16, 24])
        canvas.fan(pivot, joint.twisted(np.linspace(twist[0], twist[1], 13)), _FAN, alpha, [0, -1])
    at_limit, kind = joint.at_limit(), "NEEDLES" if is_selected else "LINES"
    is_swung_out = at_limit[0] or (at_limit[2] and own.joint == "BALL")
    present = AT_LIMIT if is_swung_out else PRESENT
    for posed, length, color in ((aimed, 1.3, TARGET), (joint, 1.1, present)):
        canvas.add(kind, [pivot, pivot + length * joint.radius * posed.axes[:, 1]], color, alpha)
    if own.joint == "BALL":
        for posed, color in ((aimed, TARGET), (joint, AT_LIMIT if at_limit[1] else PRESENT)):
            canvas.add(kind, [pivot, joint.twisted(posed.angles[1])], color, alpha)


def _reach(share: Array, limits: Array, middle: float) -> Array:
    """The angles at `share`, -1 to 1, of the way to each limit. The two sides of a cone differ."""
    return np.asarray(middle + share * np.where(share < 0, middle - limits[0], limits[1] - middle))
