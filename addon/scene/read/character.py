"""Reads the keyable settings of a character or a prop into what a solver needs."""

from dataclasses import fields, replace
from functools import partial

import numpy as np
from bpy.types import Object, PoseBone

from ... import settings
from ...errors import SinewError
from ...ragdoll.fitting.ragdoll import BodyChoice, Ragdoll, fit_ragdoll
from ...ragdoll.fitting.resizing import resized
from ...ragdoll.fitting.skeleton import Skeleton
from ...ragdoll.fitting.tree import Tree
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.easing import slewed, unstepped
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import (
    SWITCH_TIME,
    Character,
    Controls,
    Directions,
    Hit,
    Mode,
    Reflexes,
    Surface,
)
from ..evaluate.recording import Recording
from .bodies import pose_bones
from .skeleton import require_usable

# How deep the animation may stand in the ground, in sizes. A bare skeleton's flesh is a guess.
_SINK, _BARE_SINK = 0.03, 0.06


def targets_of(armature: Object) -> list[Object]:
    """The objects that the armature's bodies hold on to or turn with."""
    bodies = (own for bone in pose_bones(armature) if (own := settings.of(bone)).is_body)
    return [target for own in bodies for target in (own.pin_target, own.rotation_target) if target]


def read_targets(
    armature: Object, ragdoll: Ragdoll, recording: Recording, scale: float
) -> tuple[dict[int, Pose], dict[int, Array]]:
    """The `pins` and the `aims` of the armature's Character."""
    pins, aims = {}, {}
    for body, name in enumerate(ragdoll.bodies.names):
        own = settings.of(pose_bones(armature)[name])
        if target := own.pin_target:
            pins[body] = pose_of(target, recording, scale)
        if target := own.rotation_target:
            aims[body] = (pose_of(target, recording, scale) @ ragdoll.frames[body]).rotation
    return pins, aims


def read_character(
    armature: Object,
    ragdoll: Ragdoll,
    recording: Recording,
    hits: list[Object],
    scale: float,
    fps: float,
) -> Character:
    """The Character of `armature`.

    `scale` is metres a scene unit; `ragdoll` is in metres already.
    """
    own, skeleton = settings.of(armature), ragdoll.skeleton
    bones = [pose_bones(armature)[name] for name in ragdoll.bodies.names]
    controls = _controls(armature, bones, recording, fps)
    if not settings.of(bones[0]).is_body and skeleton.shares[ragdoll.tree.owners == 0].sum() > 0.2:
        controls.mode[:, 0] = Mode.KEYFRAMED  # the user left most of the character without bodies
    pins, aims = read_targets(armature, ragdoll, recording, scale)

    def track(name: str) -> Array:
        return recording.track(armature, f"sinew.{name}")

    directions = Directions(
        track("strength"),
        track("plant_feet"),
        np.where(track("knock_down"), track("knock_down_speed"), np.inf),
        track("down_time"),
        track("rejoin_time"),
        track("rejoin_in_place"),
        track("bounciness"),
    )
    landing = (hit for hit in hits if settings.of(hit).hit.frame in recording.frames[:-1])
    return Character(
        armature.name,
        skeleton.size,
        ragdoll.bodies,
        ragdoll.shapes,
        ragdoll.motion,
        controls,
        directions,
        Reflexes(*(track(field.name) * track("reflexes") for field in fields(Reflexes))),
        sink=skeleton.size * (_SINK if skeleton.skin.is_real else _BARE_SINK),
        hits=tuple(_read_hit(hit, ragdoll, recording, scale) for hit in landing),
        pins=pins,
        aims=aims,
        keeps_timing=own.keep_timing,
        self_collision=own.self_collision,
        loop=own.loop,
    )


def read_prop(obj: Object, skeleton: Skeleton, recording: Recording) -> tuple[Ragdoll, Character]:
    """Fit and read a prop.

    It starts with its animated velocity, and its rigid body settings win.
    """
    own, rigid = settings.of(obj), obj.rigid_body
    choice, surface = BodyChoice(mass=own.mass), Surface(own.friction, angular_drag=0.1)
    is_animated = np.zeros(len(recording.frames), bool)
    if rigid:
        shape = (
            rigid.collision_shape
            if rigid.collision_shape in ("BOX", "SPHERE", "CAPSULE")
            else "HULL"
        )
        choice = BodyChoice(shape=shape, mass=rigid.mass)
        # Blender's damping is the share of the speed that is lost in a second.
        drags = -np.log(
            np.maximum(1 - np.array([rigid.linear_damping, rigid.angular_damping]), 1e-3)
        )
        surface = Surface(rigid.friction, rigid.restitution, *drags)
        is_animated = recording.track(obj, "rigid_body.kinematic") | (rigid.type == "PASSIVE")
        is_animated |= ~recording.track(obj, "rigid_body.enabled")
    if own.keeps_animation:
        is_animated |= np.array(recording.frames) < own.free_from
    only, none = np.array([0]), np.array([-1])
    ragdoll = fit_ragdoll(skeleton, Tree(only, none, only, none), [choice], 0)
    # Centred on its shape, so that drag and size do not depend on where the origin is.
    centred = replace(choice, joint=replace(choice.joint, offset=ragdoll.bodies.centres[0]))
    ragdoll, stretch = resized(fit_ragdoll(skeleton, ragdoll.tree, [centred], 0))
    ones = np.ones((len(is_animated), 1))
    controls = Controls(
        ones * Mode.KEYFRAMED, ones.copy(), 0 * ones, ones, np.nan * ones, ones, ones, ones, ones
    )
    zeros = np.zeros(len(is_animated))
    directions = Directions(
        1.0 * is_animated, zeros, zeros + np.inf, zeros, zeros + SWITCH_TIME, zeros, zeros
    )
    reflexes = Reflexes(*[zeros] * len(fields(Reflexes)))
    bodies, shapes, motion = ragdoll.bodies, ragdoll.shapes, ragdoll.motion
    return ragdoll, Character(
        obj.name,
        skeleton.size,
        bodies,
        shapes,
        motion,
        controls,
        directions,
        reflexes,
        prop=surface,
        stretch=stretch,
    )


def pose_of(obj: Object, recording: Recording, scale: float) -> Pose:
    """(frames,): the pose of `obj` in the world, in metres."""
    require_usable(recording.matrices[obj][:, None], recording, [f'"{obj.name}"'])
    pose = Pose.of(recording.matrices[obj])
    return Pose(pose.position * scale, pose.rotation)


def body_move(arrow: Object, scale: float = 1.0) -> Pose:
    """The move from the animated body that a hit strikes to the shown one at the arrow's tip."""
    stored = np.array(settings.of(arrow).hit.body_moved)
    return Pose(stored[:3] * scale, rot.unit(stored[3:]))


def _controls(
    armature: Object, bones: list[PoseBone], recording: Recording, fps: float
) -> Controls:
    tracks, rate = partial(recording.tracks, armature, bones), 1 / (SWITCH_TIME * fps)
    modes, is_split = tracks("mode"), tracks("drive") == "TWIST_SWING"
    return Controls(
        np.select([modes == mode.name for mode in Mode], list(map(int, Mode))),
        tracks("strength"),
        slewed(tracks("looseness"), np.inf, rate),
        unstepped(tracks("blend"), 2 / rate),
        np.where(tracks("use_custom_motor"), tracks("frequency"), np.nan),
        tracks("damping_ratio"),
        tracks("max_force"),
        np.where(is_split, tracks("twist_strength"), 1.0),
        np.where(is_split, tracks("swing_strength"), 1.0),
    )


def _read_hit(empty: Object, ragdoll: Ragdoll, recording: Recording, scale: float) -> Hit:
    own, skeleton, bodies = settings.of(empty).hit, ragdoll.skeleton, ragdoll.bodies
    row = recording.frames.index(own.frame)
    # The arrow points at the rig as Blender plays it, without Repeat.
    rig = own.character
    bones = Pose.of(recording.matrices[rig][row] @ recording.poses[rig][row, ragdoll.tree.bones])
    pose = body_move(empty, scale) @ Pose(bones.position * scale, bones.rotation) @ ragdoll.frames
    arrow = pose_of(empty, recording, scale)[row]
    direction, centres = rot.rotate(arrow.rotation, rot.UP), pose.apply(bodies.centres)
    if own.bone and own.bone not in skeleton.bones:
        raise SinewError(
            f'The hit "{empty.name}" is aimed at "{own.bone}", but "{skeleton.name}" has no such'
            " bone. Choose another, or none"
        )
    body = int(rot.length(centres - arrow.position).argmin())
    if own.bone:
        body = max(int(ragdoll.tree.owners[skeleton.bones.index(own.bone)]), 0)
    aside = arrow.position - centres[body]
    aside -= direction * (aside @ direction)
    aside *= min(1, ragdoll.shapes[body].size.max() / max(float(rot.length(aside)), 1e-12))
    speed, weaken = (
        recording.track(empty, f"sinew.hit.{name}")[row] for name in ("speed", "weaken")
    )
    point = pose[body].inverse().apply(centres[body] + aside)
    struck = bodies.struck_masses()[body]
    return Hit(row, body, point, direction * speed * struck, weaken, own.recovery, own.wound)
