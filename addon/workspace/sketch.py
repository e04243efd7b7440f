"""What the overlay shows, as colored triangles, lines and dots in the world."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from .. import settings
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.physics_rig import CONTACTS
from . import joints, selection, state
from .figures import Body, Figure
from .handles import AXIS_COLORS
from .joints import PosedJoint

STRONG, LIMP = np.array([0.15, 0.85, 0.45]), np.array([0.95, 0.2, 0.3])
KEYFRAMED, PINNED = np.array([0.25, 0.5, 1.0]), np.array([1.0, 0.8, 0.1])
PRESENT, TARGET, AT_LIMIT = (1.0, 1.0, 1.0), (0.1, 0.9, 1.0), (1.0, 0.05, 0.05)
_CONE, _FAN, _HIT, _CONTACT = (1.0, 0.6, 0.15), AXIS_COLORS[1], (1.0, 0.4, 0.05), (1.0, 0.15, 0.9)
_SMALL = 0.4  # of a joint that is not selected


class Sketch:
    """`parts` holds rows of x, y, z, r, g, b, a, under TRIS, LINES, NEEDLES and POINTS."""

    def __init__(self) -> None:
        self.parts: dict[str, list[Array]] = defaultdict(list)

    def add(self, kind: str, points: Any, color: Any, alpha: float = 1.0) -> None:
        rows = np.empty((np.size(points) // 3, 7), np.float32)
        rows[:, :3], rows[:, 3:6], rows[:, 6] = np.reshape(points, (-1, 3)), color, alpha
        self.parts[kind].append(rows)

    def fan(self, hub: Array, rim: Array, color: Any, alpha: float, spokes: Any) -> None:
        hubs = np.broadcast_to(hub, rim.shape)
        self.add("TRIS", np.stack([hubs[1:], rim[:-1], rim[1:]], 1), color, 0.25 * alpha)
        self.add("LINES", np.stack([rim[:-1], rim[1:]], 1), color, alpha)
        self.add("LINES", np.stack([hubs[spokes], rim[spokes]], 1), color, 0.6 * alpha)


def add_character(
    sketch: Sketch, context: Any, armature: Any, figure: Figure, toward: Array
) -> None:
    """`toward` is the direction of the viewer."""
    own, rig = state.current(), joints.shown_rig(armature)
    rigs = dict.fromkeys((rig, armature) if armature.sinew.view == "BOTH" else (rig,))
    is_posing = armature.mode == "POSE"
    # The joints cost several times as much as the shapes, and would slow playback down.
    is_every_joint = own.show_joints == "ALL" and not context.screen.is_animation_playing
    for body in figure.bodies.values():
        if not all(joints.has_bones(each, (body.bone, body.parent)) for each in (rig, armature)):
            continue
        bone = armature.pose.bones[body.bone]
        is_selected = is_posing and selection.is_selected(bone)
        for each in rigs if own.show_shapes else ():
            alpha = 0.12 if each != rig else 0.55 if is_selected else 0.3
            _add_shape(
                sketch, bone, body, np.array(joints.world_matrix(each, body.bone)), toward, alpha
            )
        if body.parent and (is_every_joint or (is_selected and own.show_joints != "NONE")):
            joint, target = (joints.posed(armature, each, figure, body) for each in (rig, armature))
            _add_joint(sketch, bone.sinew, joint, target, is_selected)
        if own.show_marks and bone.sinew.mode == "PINNED":
            _add_pin(sketch, bone, rig, 0.025 * figure.size)
    if own.show_marks:
        _add_hits(sketch, context.scene, armature)
        _add_holds(sketch, context.scene, armature, rig)
        contacts = np.reshape(rig.get(CONTACTS, ()), (-1, 4))
        sketch.add("POINTS", contacts[contacts[:, 0] == context.scene.frame_current, 1:], _CONTACT)


def body_color(bone: Any) -> Array:
    strength = bone.id_data.sinew.strength
    if bone.sinew.mode == "MOTOR":
        return np.asarray(LIMP + (STRONG - LIMP) * strength * bone.sinew.strength)
    held = PINNED if bone.sinew.mode == "PINNED" else KEYFRAMED
    return np.asarray(LIMP + (held - LIMP) * strength)


def _add_shape(
    sketch: Sketch, bone: Any, body: Body, matrix: Array, toward: Array, alpha: float
) -> None:
    facing = rot.unit(body.normals @ matrix[:3, :3].T) @ toward
    points = body.centre + body.triangles[facing > 0] * bone.sinew.shape_scale
    shades = np.repeat(0.45 + 0.55 * facing[facing > 0], 3)
    sketch.add(
        "TRIS", points @ matrix[:3, :3].T + matrix[:3, 3], np.outer(shades, body_color(bone)), alpha
    )


def _add_joint(
    sketch: Sketch, own: Any, joint: PosedJoint, target: PosedJoint, is_selected: bool
) -> None:
    if is_selected and state.current().handles == "JOINT":
        for axis, color in zip(joint.axes.T, AXIS_COLORS, strict=True):
            sketch.add("NEEDLES", [joint.pivot, joint.pivot + joint.radius * axis], color)
        return
    alpha = 1.0 if is_selected else 0.7
    joint = joint if is_selected else replace(joint, radius=_SMALL * joint.radius)
    pivot, (bend, twist, side), middle = joint.pivot, joint.bounds, joint.middle()
    aimed = replace(joint, axes=joint.rest @ target.rest.T @ target.axes)
    if own.joint == "HINGE":
        sketch.fan(
            pivot, joint.swung(np.linspace(bend[0], bend[1], 25), 0.0), _CONE, alpha, [0, -1]
        )
    elif own.joint == "BALL":
        around = np.linspace(0, 2 * np.pi, 33)
        rim = joint.swung(
            _reach(np.cos(around), bend, middle[0]), _reach(np.sin(around), side, middle[2])
        )
        sketch.fan(pivot, rim, _CONE, alpha, [0, 8, 16, 24])
        sketch.fan(pivot, joint.twisted(np.linspace(twist[0], twist[1], 13)), _FAN, alpha, [0, -1])
    at_limit, kind = joint.at_limit(), "NEEDLES" if is_selected else "LINES"
    is_swung_out = at_limit[0] or (at_limit[2] and own.joint == "BALL")
    present = AT_LIMIT if is_swung_out else PRESENT
    for posed, length, color in ((aimed, 1.3, TARGET), (joint, 1.1, present)):
        sketch.add(kind, [pivot, pivot + length * joint.radius * posed.axes[:, 1]], color, alpha)
    if own.joint == "BALL":
        for posed, color in ((aimed, TARGET), (joint, AT_LIMIT if at_limit[1] else PRESENT)):
            sketch.add(kind, [pivot, joint.twisted(posed.angles[1])], color, alpha)


def _reach(share: Array, limits: Array, middle: float) -> Array:
    """Each quarter of the cone is a quarter of its own ellipse, since limits are asymmetric."""
    return np.asarray(middle + share * np.where(share < 0, middle - limits[0], limits[1] - middle))


def _add_pin(sketch: Sketch, bone: Any, rig: Any, size: float) -> None:
    at, animated = (
        np.array(joints.world_matrix(each, bone.name).translation) for each in (rig, bone.id_data)
    )
    holder = bone.sinew.pin_target
    held = np.array(holder.matrix_world.translation) if holder else animated
    sketch.add("NEEDLES", np.stack([held - size * np.eye(3), held + size * np.eye(3)], 1), PINNED)
    sketch.add("LINES", [at, held], PINNED)
    sketch.add("POINTS", at, PINNED)


def _add_holds(sketch: Sketch, scene: Any, armature: Any, rig: Any) -> None:
    """A line from the hand, which stands for a rope too until that is baked."""
    for empty in cast.holds(scene):
        hold, frame = settings.of(empty).hold, scene.frame_current
        is_on = hold.first <= frame and not (hold.lets_go and frame > hold.last)
        if hold.character == armature and hold.bone in rig.pose.bones and is_on:
            hand = joints.world_matrix(rig, hold.bone).translation
            sketch.add("POINTS", hand, PINNED)
            if rig == armature or frame == hold.first:
                sketch.add("LINES", [hand, empty.matrix_world.translation], PINNED)


def _add_hits(sketch: Sketch, scene: Any, armature: Any) -> None:
    for arrow in cast.hits(scene):
        hit = settings.of(arrow).hit
        if hit.character == armature:
            matrix = np.array(arrow.matrix_world)
            around = np.linspace(0, 2 * np.pi, 13)
            outline = np.stack([0.1 * np.cos(around), 0.1 * np.sin(around), np.full(13, 0.7)], 1)
            points = np.vstack([(0, 0, 0), rot.UP, outline]) * arrow.empty_display_size
            tail, tip, *rim = points @ matrix[:3, :3].T + matrix[:3, 3]
            alpha = 1.0 if abs(hit.frame - scene.frame_current) < 3 else 0.45
            sketch.add("NEEDLES", [tail, tip], _HIT, alpha)
            sketch.fan(tip, np.array(rim), _HIT, alpha, slice(None))
