"""Builds the MuJoCo model of a Shot. Everything is named by number, never by the user's text."""

import re
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import mujoco
import numpy as np

from ...errors import SinewError
from ...ragdoll.control.motors import carried_inertia
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.holds import Tie
from ...ragdoll.model.joint_space import to_joints
from ...ragdoll.model.shot import Character, Collider, Shape, Shot
from .limits import add_limits
from .links import Socket, add_seams, add_tie
from .sizes import Resizing

SHELL = 0.002  # the radius of a concave collider's triangles

_FIRM = [0.999, 0.999, 0.001, 0.5, 2]
_FLESH_FRICTION = 0.1  # low, so that limbs slide off each other instead of tangling
_IMMOVABLE = 1e9  # kilograms
SCENERY, BODIES, RIDERS = 1, 2, 4  # collision layers
_KINDS = {
    "BOX": mujoco.mjtGeom.mjGEOM_BOX,
    "SPHERE": mujoco.mjtGeom.mjGEOM_SPHERE,
    "CAPSULE": mujoco.mjtGeom.mjGEOM_CAPSULE,
}


@dataclass(frozen=True)
class Addresses:
    """Where a character is in MuJoCo's arrays."""

    parts: Array  # body ids: its bodies, then its riders
    geoms: Array  # of its shapes
    qpos: slice
    dofs: slice
    welds: dict[int, int]  # body: its equality constraint, and the mocap body of the same number


@dataclass(frozen=True)
class Fixture:
    """Where a collider is."""

    geom: int  # -1 if it is a flex
    flex: int  # -1 if it is a geom
    joint: int  # -1 if it stands still


@dataclass(frozen=True)
class Built:
    model: Any
    figures: list[Addresses]
    fixtures: list[Fixture]
    sockets: dict[str, Socket]
    resizings: list[Resizing]

    def copy(self) -> "Built":
        """Stepping writes into the model."""
        return replace(self, model=copy(self.model))


def build(
    shot: Shot, pinnable: list[list[int]], ties: tuple[Tie, ...], timestep: float, room: float
) -> Built:
    """`pinnable` lists, for each character, the bodies that need a weld.

    `room` multiplies the memory for contacts.
    """
    spec = mujoco.MjSpec()
    megabytes = 32 + 2 * sum(len(character.shapes) for character in shot.characters)
    spec.memory = round(room * megabytes * 2**20)
    option = spec.option
    option.timestep, option.iterations = timestep, shot.iterations
    option.cone, option.tolerance = mujoco.mjtCone.mjCONE_ELLIPTIC, 1e-6
    option.ccd_tolerance = 2e-5 * min(character.size for character in shot.characters)
    # Constraint rows are rewritten in every step, which islands would have copied by then.
    option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    spec.default.geom.solimp, spec.nuser_tendon = _FIRM, 1
    softness: list[float] = []
    cast = [_add_character(spec, f"c{i}", c, softness) for i, c in enumerate(shot.characters)]
    welds: list[dict[int, int]] = []
    for bodies, (parts, _) in zip(pinnable, cast, strict=True):
        welds.append({body: _add_weld(spec, parts[body]) for body in bodies})
    sockets = {tie.name: add_tie(spec, tie, [parts for parts, _ in cast]) for tie in ties}
    for character, (parts, _) in zip(shot.characters, cast, strict=True):
        if character.cloth:
            add_seams(spec, parts, character.cloth.seams)
    scenery = [_add_collider(spec, f"s{i}", collider) for i, collider in enumerate(shot.colliders)]
    try:
        model = spec.compile()
    except ValueError as error:
        raise _refusal(shot, str(error)) from error
    model.tendon_invweight0[: len(softness)] = softness
    model.body_sameframe[:] = 0  # bodies are moved on their parents in every step
    model.site_sameframe[:] = 0

    figures = []
    for character, (parts, geoms), held in zip(shot.characters, cast, welds, strict=True):
        joint, count = model.body_jntadr[parts[0].id], len(character.bodies)
        qpos, dof = model.jnt_qposadr[joint], model.jnt_dofadr[joint]
        ids = (np.array([item.id for item in items]) for items in (parts, geoms))
        spans = slice(qpos, qpos + 3 + 4 * count), slice(dof, dof + 3 + 3 * count)
        figures.append(Addresses(*ids, *spans, held))  # type: ignore[call-arg, arg-type]
    fixtures = [Fixture(*(item.id if item else -1 for item in items)) for items in scenery]
    resizings = [
        Resizing.of(model, figure.geoms[0], character.stretch)
        for character, figure in zip(shot.characters, figures, strict=True)
        if character.stretch is not None
    ]
    return Built(model, figures, fixtures, sockets, resizings)


def _refusal(shot: Shot, message: str) -> SinewError:
    """MuJoCo's complaint, with the name of what it is about."""
    named = re.search(r"'([cs])(\d+)", message)
    things = shot.colliders if named and named[1] == "s" else shot.characters
    name = things[int(named[2]) if named else 0].name
    return SinewError(
        f'MuJoCo cannot make a solid of "{name}" ({message.splitlines()[0]}).'
        " Look there for a part that is flat, has no size, or is very far away"
    )


def _add_character(
    spec: Any, name: str, character: Character, softness: list[float]
) -> tuple[list[Any], list[Any]]:
    bodies = character.bodies
    offsets = to_joints(bodies, character.motion[0]).position
    moments, axes = np.linalg.eigh(bodies.inertias)
    principal = rot.from_matrix(axes * np.sign(np.linalg.det(axes))[:, None, None])
    rests, inertias = rot.to_matrix(rot.unit(bodies.rests)), carried_inertia(character)
    parts: list[Any] = []
    for index, parent in enumerate(bodies.parents):
        body = (parts[parent] if index else spec.worldbody).add_body(
            name=f"{name}b{index}",
            pos=offsets[index],
            quat=bodies.rests[index],
            explicitinertial=True,
            mass=bodies.masses[index],
            ipos=bodies.centres[index],
            iquat=principal[index],
            inertia=moments[index],
        )
        body.simple = False
        body.add_joint(type=mujoco.mjtJoint.mjJNT_BALL if index else mujoco.mjtJoint.mjJNT_FREE)
        if index:
            limits = bodies.limits[index]
            softness += add_limits(spec, parts[parent], body, rests[index], limits, inertias[index])
        parts.append(body)

    geoms = []
    for index, shape in enumerate(character.shapes):
        body, pose = parts[shape.body], shape.pose
        if shape.is_rider:
            body, pose = body.add_body(name=f"{name}b{index}"), Pose.identity()
            parts.append(body)
        geom = body.add_geom(pos=pose.position, quat=pose.rotation, density=0)
        _give_shape(spec, geom, f"{name}g{index}", shape)
        # Riders meet only scenery: among bodies there would be too many pairs for what they add.
        geom.contype = RIDERS if shape.is_rider else BODIES
        geom.conaffinity = 0 if shape.is_rider else BODIES
        geom.friction[0] = character.prop.friction if character.prop else _FLESH_FRICTION
        if character.prop:
            geom.conaffinity |= RIDERS
        geoms.append(geom)
    for first, second in _never_colliding(character):
        spec.add_exclude(bodyname1=parts[first].name, bodyname2=parts[second].name)
    return parts, geoms


def _give_shape(spec: Any, geom: Any, name: str, shape: Shape) -> None:
    if shape.kind == "HULL":
        _give_hull(spec, geom, name, shape.points)
        return
    geom.type, geom.size = _KINDS[shape.kind], shape.size
    if shape.kind == "CAPSULE":
        geom.size[1] = shape.size[2] - shape.size[0]


def _give_hull(spec: Any, geom: Any, name: str, points: Array) -> None:
    middle, half = (points.max(0) + points.min(0)) / 2, np.ptp(points, axis=0) / 2
    shares = (points - middle) / half
    is_box = (np.abs(shares) > 0.9999).all() and len(np.unique(shares > 0, axis=0)) == 8
    if is_box:  # boxes rest on each other more calmly than hulls
        geom.type, geom.size = _KINDS["BOX"], half
        geom.pos += rot.rotate(geom.quat, middle)
        return
    spec.add_mesh(name=name, uservert=points.ravel().tolist())
    geom.type, geom.meshname = mujoco.mjtGeom.mjGEOM_MESH, name


def _never_colliding(character: Character) -> list[tuple[int, int]]:
    """Pairs besides parent and child. Near neighbours on the trunk overlap by their nature."""
    bodies = character.bodies
    parents, limbs = bodies.parents.tolist(), bodies.limbs().tolist()

    def are_close(a: int, b: int) -> bool:
        if (cloth := character.cloth) and (cloth.pushed[a, b] or cloth.passing[a, b]):
            return bool(cloth.passing[a, b])
        if limbs[a] >= 0 and limbs[b] >= 0:
            return bool(limbs[a] == limbs[b] and parents[parents[b]] == a)
        return bool(parents[a] == parents[b] or (parents[b] > 0 and parents[parents[b]] == a))

    pairs = ((a, b) for b in range(len(bodies)) for a in range(b) if parents[b] != a)
    return [pair for pair in pairs if not character.self_collision or are_close(*pair)]


def _add_weld(spec: Any, body: Any) -> int:
    anchor = spec.worldbody.add_body(name=f"{body.name} pin", mocap=True)
    spec.add_equality(
        type=mujoco.mjtEq.mjEQ_WELD,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        name1=anchor.name,
        name2=body.name,
        active=False,
        data=[0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0],  # at this scale the rotation rows are radians
        solimp=_FIRM,
    )
    return len(spec.equalities) - 1


def _add_collider(spec: Any, name: str, collider: Collider) -> tuple[Any, Any, Any]:
    """Returns its geom, flex and joint, or None for those that it does not have."""
    pose, geom, flex, joint = collider.pose[0], None, None, None
    body = spec.worldbody.add_body(name=name, pos=pose.position, quat=pose.rotation)
    if len(collider.pose) > 1:
        # Unlike a mocap body, a free one too heavy to push has a velocity, and so carries things.
        body.explicitinertial, body.mass, body.inertia = True, 1.0, [1.0] * 3
        body.ipos = [0, 0, 0]
        joint = body.add_joint(type=mujoco.mjtJoint.mjJNT_FREE, armature=_IMMOVABLE)
    if collider.is_convex:
        surface = geom = body.add_geom(density=0)
        _give_hull(spec, geom, name, collider.vertices[0])
    else:
        surface = flex = spec.add_flex(
            name=name,
            dim=2,
            radius=SHELL,
            vertbody=[name],
            vert=collider.vertices[0].ravel().tolist(),
            elem=collider.triangles.ravel().tolist(),
            selfcollide=mujoco.mjtFlexSelf.mjFLEXSELF_NONE,
            solimp=_FIRM,
        )
    surface.contype, surface.conaffinity, surface.priority = SCENERY, BODIES | RIDERS, 1
    return geom, flex, joint
