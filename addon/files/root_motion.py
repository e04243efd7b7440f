"""Put a character's travel and heading across the ground on a root bone."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from bpy.types import Object, Scene

from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.pose import Pose
from ..ragdoll.maths.rotation import Array
from ..scene.read.bodies import preview_skeleton, read_ragdoll
from ..scene.typed import skeleton_of
from .footage import Footage
from .skeleton import Parents

_UPRIGHT = np.radians(40)  # hips that tilt further say little about the heading
_GLIMPSE = 0.3  # seconds: upright for less is only a moment of a roll
_STEADYING = 0.15  # seconds over which the heading is averaged, so that it does not sway


@dataclass(frozen=True)
class Root:
    name: str
    hips: str
    hips_rest: Array  # (4, 4) in the armature's own space
    parents: Parents  # of the whole skeleton, with the root
    is_epic: bool  # the skeleton is Unreal's, with `root` above `pelvis`


def find_root(scene: Scene, armature: Object, parents: Parents) -> Root:
    """The rig's own, if it has one bone above all others that carries nothing; else a new one."""
    ragdoll = read_ragdoll(armature, preview_skeleton(scene, armature))
    skeleton, hips = ragdoll.skeleton, ragdoll.bodies.names[0]
    (top, *others) = (name for name, parent in parents.items() if not parent)
    has_skin = skeleton.skin.is_real and skeleton.shares[skeleton.bones.index(top)] > 0
    carries = any(child.parent_bone == top for child in armature.children)
    hips = hips if hips in parents else top
    # Blender's importer makes the root of Unreal's skeleton into the object.
    is_epic = "pelvis" in parents and (parents["pelvis"] or armature.name).startswith("root")
    if others or top == hips or has_skin or carries:
        top = next(name for length in count() if (name := "root" + "_" * length) not in parents)
        parents = {top: None} | {bone: up or top for bone, up in parents.items()}
    rest = np.array(skeleton_of(armature).bones[hips].matrix_local)
    return Root(top, hips, rest, parents, is_epic)


def with_root_motion(reel: list[Footage], root: Root, fps: float) -> list[Footage]:
    """The root's track is under the hips, with the world's axes where the first clip starts."""
    first = reel[0]
    height = first.bones.get(root.name, first.rig)[0, 2, 3]
    rest, start = Pose.of(first.rig[0] @ root.hips_rest), Pose.of(first.bones[root.hips][0])
    is_ever_upright = any(_upright_rows(each.bones[root.hips], rest, fps).size for each in reel)
    upright = rest if is_ever_upright else start
    headings = [_headings(each.bones[root.hips], upright, fps) for each in reel]
    unturned = next((each[0] for each in headings if each.size), 0.0)
    moved = []
    for footage, angles in zip(reel, headings, strict=True):
        turns = (angles - unturned if angles.size else np.zeros(len(footage)))[:, None] * rot.UP
        places = footage.bones[root.hips][:, :3, 3] * rot.LEVEL + height * rot.UP
        track = Pose(places, rot.from_vector(turns)).matrix()
        moved.append(replace(footage, bones=footage.bones | {root.name: track}))
    return moved


def _upright_rows(hips: Array, upright: Pose, fps: float) -> Array:
    w, _, _, z = rot.multiply(Pose.of(hips).rotation, rot.inverse(upright.rotation)).T
    rows = np.arange(len(hips))
    upright_rows = rows[np.hypot(w, z) > np.cos(_UPRIGHT / 2)]
    spells = np.split(upright_rows, np.flatnonzero(np.diff(upright_rows) > 1) + 1)
    lasting = [s for s in spells if len(s) >= _GLIMPSE * fps or 0 in s or rows[-1] in s]
    return np.concatenate([rows[:0], *lasting])


def _headings(hips: Array, upright: Pose, fps: float) -> Array:
    """Their twist about the vertical while they are upright; none if they never are.

    From one upright spell to the next it turns evenly, by the shortest way.
    """
    if not (rows := _upright_rows(hips, upright, fps)).size:
        return np.zeros(0)
    w, _, _, z = rot.multiply(Pose.of(hips[rows]).rotation, rot.inverse(upright.rotation)).T
    angles = np.interp(np.arange(len(hips)), rows, np.unwrap(2 * np.arctan2(z, w)))
    reach = int(3 * _STEADYING * fps)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (_STEADYING * fps)) ** 2)
    padded = np.pad(angles, reach, "reflect", reflect_type="odd")  # so that both ends stay
    return np.convolve(padded, weights / weights.sum(), "valid")
