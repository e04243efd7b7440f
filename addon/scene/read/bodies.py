"""Between the settings on bones and the ragdoll that they describe."""

from collections.abc import Generator, Sequence
from typing import cast as as_type

import numpy as np
from bpy.types import Object, PoseBone, Scene
from mathutils import Euler, Quaternion
from numpy.typing import ArrayLike

from ... import settings
from ...errors import SinewError
from ...processes.pool import aside, recall_aside
from ...progress import finish
from ...ragdoll.fitting.joints import Joint
from ...ragdoll.fitting.layout import Layout, find_layout
from ...ragdoll.fitting.ragdoll import BodyChoice, Ragdoll, fit_ragdoll
from ...ragdoll.fitting.skeleton import Skeleton, spread
from ...ragdoll.fitting.tree import build_tree, find_links
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import handedness
from ...ragdoll.maths.rotation import Array
from ..check.limits import require_bones
from ..evaluate.recording import Recording
from ..timing import frame_range
from ..typed import PoseBones
from .skeleton import read_skeleton

_LOOKS = 25
LIMITS = (("bend_min", "bend_max"), ("twist_min", "twist_max"), ("side_min", "side_max"))


def pose_bones(armature: Object) -> PoseBones:
    if armature is None or armature.type != "ARMATURE":
        name = f'"{armature.name}" is not an armature' if armature else "There is no armature"
        raise SinewError(f"{name}. Select the character's armature")
    return armature.pose.bones if armature.pose else as_type(PoseBones, ())


def preview_skeleton(scene: Scene, armature: Object, frames: Sequence[int] = ()) -> Skeleton:
    """The skeleton on `frames`, or on a few from all over the shot, in scene units."""
    require_bones(armature)
    frames = frames or frame_range(scene, allow_empty=True) or [scene.frame_current]
    recording = Recording([frames[row] for row in spread(len(frames), _LOOKS)], [armature])
    finish(recording.record(scene))
    return read_skeleton(scene, armature, recording)


def read_ragdoll(armature: Object, skeleton: Skeleton) -> Ragdoll:
    return finish(ragdoll_steps(armature, skeleton, remember=False))


def ragdoll_steps(
    armature: Object, skeleton: Skeleton, remember: bool
) -> Generator[float, None, Ragdoll]:
    """Fit bodies to `skeleton` by the bones' settings. With `remember`, the fit is kept."""
    run = recall_aside if remember else aside
    bones = list(pose_bones(armature))
    is_body = np.array([settings.of(bone).is_body for bone in bones])
    if not is_body.any():
        raise SinewError(f'"{armature.name}" has no bodies. Press Set Up, or give a bone a body')
    links, layout = yield from layout_steps(armature, skeleton, remember)
    tree = yield from run(build_tree, skeleton, links, layout, is_body)
    choices = []
    for row in tree.bones:
        own = settings.of(bones[row])
        joint = read_joint(bones[row], skeleton.matrices[skeleton.usual[0], row])
        choices.append(BodyChoice(joint, own.shape, own.shape_scale, own.mass))
    yield 0.0
    return (yield from run(fit_ragdoll, skeleton, tree, choices, settings.of(armature).mass))


def layout_steps(
    armature: Object, skeleton: Skeleton, remember: bool
) -> Generator[float, None, tuple[Array, Layout]]:
    """Which bone hangs on which, and the limbs. A bake reuses the limbs that Set Up remembered."""
    run = recall_aside if remember else aside
    links = yield from run(find_links, skeleton)
    return links, (yield from run(find_layout, skeleton.at_rest(), links, marked_parts(armature)))


def marked_parts(armature: Object) -> dict[int, str]:
    """The part that the user has marked each bone as, by the bone's row."""
    parts = (settings.of(bone).part for bone in pose_bones(armature))
    return {row: part for row, part in enumerate(parts) if part != "AUTO"}


def read_joint(bone: PoseBone, matrix: Array) -> Joint:
    """The joint of `bone` in the axes of `Pose.of(matrix)`, its world matrix."""
    own = settings.of(bone)
    joint = Joint(
        own.joint,
        rot.unit(np.array(Euler(own.joint_rotation).to_quaternion(), float)),
        np.array([[getattr(own, name) for name in pair] for pair in LIMITS]),
        np.array(own.joint_offset) * np.linalg.norm(matrix[:3, :3], axis=0),
    )
    return joint.mirrored() if handedness(matrix) < 0 else joint


def joint_settings(joint: Joint, matrix: Array) -> dict[str, ArrayLike]:
    """The settings from which `read_joint` makes `joint`, but for its offset."""
    joint = joint.mirrored() if handedness(matrix) < 0 else joint
    limits = zip(np.ravel(LIMITS).tolist(), joint.limits.ravel().tolist(), strict=True)
    axes = Quaternion(joint.axes.tolist()).to_euler()
    return {
        "joint": joint.kind,
        "joint_rotation": (np.round(axes[:], 5) + 0.0).tolist(),
        **dict(limits),
    }
