"""Put a character's travel and heading across the ground on a root bone."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from bpy.types import Object, Scene

from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.pose import Pose
from ..ragdoll.maths.rotation import Array
from ..scene.read.bodies import preview_skeleton, read_ragdoll
from .footage import Footage
from .skeleton import Parents

_UPSIDE_DOWN = 0.3  # the cosine of half the hips' tilt, below which they have no heading: 145°


@dataclass(frozen=True)
class Root:
    name: str
    hips: str
    parents: Parents  # of the whole skeleton, with the root


def find_root(scene: Scene, armature: Object, parents: Parents) -> Root:
    """The rig's own, if it has one bone above all others that carries nothing; else a new one."""
    ragdoll = read_ragdoll(armature, preview_skeleton(scene, armature))
    skeleton, hips = ragdoll.skeleton, ragdoll.bodies.names[0]
    (top, *others) = (name for name, parent in parents.items() if not parent)
    has_skin = skeleton.skin.is_real and skeleton.shares[skeleton.bones.index(top)] > 0
    carries = any(child.parent_bone == top for child in armature.children)
    hips = hips if hips in parents else top
    if not (others or top == hips or has_skin or carries):
        return Root(top, hips, parents)
    used = {*parents, armature.name}  # engines find a node by its name
    name = next(name for length in count() if (name := "root" + "_" * length) not in used)
    return Root(name, hips, {name: None} | {bone: up or name for bone, up in parents.items()})


def with_root_motion(footage: Footage, root: Root, stand: Array) -> Footage:
    """The object stays at `stand` (4, 4). The root is under the hips, and turns as they do."""
    hips = footage.bones[root.hips]
    start = footage.bones[root.name][0] if root.name in footage.bones else _upright(stand)
    turns = rot.to_matrix(rot.from_vector(_headings(hips)[:, None] * rot.UP))
    track = np.tile(start, (len(footage), 1, 1))
    track[:, :3, :3], track[:, :2, 3] = turns @ start[:3, :3], hips[:, :2, 3]
    still = np.broadcast_to(stand, footage.rig.shape)
    return replace(footage, rig=still, bones=footage.bones | {root.name: track})


def rest_of_new_root(stand: Array) -> Array:
    """(4, 4) in the rig's own space: at its origin, with the world's axes."""
    rest = np.eye(4)
    rest[:3, :3] = rot.to_matrix(Pose.of(stand).rotation).T
    return rest


def _upright(stand: Array) -> Array:
    return np.asarray(stand @ rest_of_new_root(stand))


def _headings(hips: Array) -> Array:
    """Their twist about the vertical since the first frame. Falling over, any way, is none."""
    rotations = Pose.of(hips).rotation
    w, _, _, z = rot.multiply(rotations, rot.inverse(rotations[0])).T
    rows = np.flatnonzero(np.hypot(w, z) > _UPSIDE_DOWN)
    headings = np.unwrap(2 * np.arctan2(z, w)[rows])
    return np.asarray(np.interp(np.arange(len(hips)), rows, headings))
