"""The limits of joints, as bones store them and as the clip uses them."""

import json
from collections.abc import Sequence
from typing import cast as as_type

import numpy as np
from bpy.types import FloatProperty, Object, PoseBone, Scene

from ... import settings
from ...errors import SinewError
from ...progress import finish
from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.maths.rotation import Array
from ...settings.bone import BoneSettings
from ..evaluate.recording import Recording
from ..timing import frame_range
from .bodies import LIMITS, pose_bones, read_ragdoll
from .skeleton import read_skeleton

_SAME = 1e-5  # radians: settings are stored in single precision
_PLAY = np.radians(5)  # beyond the clip, for fitted limits


def used_limits(ragdoll: Ragdoll) -> dict[str, Array]:
    """For each bone with a joint, (3, 2): the least and greatest angles of its animation."""
    matrices = ragdoll.skeleton.matrices[0, ragdoll.tree.bones]
    joints = list(enumerate(ragdoll.bodies.names))[1:]
    return {name: as_on_bone(ragdoll.used[body], matrices[body]) for body, name in joints}


def edited_limits(own: BoneSettings) -> set[str]:
    """The names of the limits that are not as Set Up left them."""
    fitted = json.loads(own.fitted or "{}")
    fields = as_type(dict[str, FloatProperty], own.bl_rna.properties)
    names = (name for pair in LIMITS for name in pair)
    automatic = {name: fitted[name] if name in fitted else fields[name].default for name in names}
    return {name for name, value in automatic.items() if abs(getattr(own, name) - value) > _SAME}


def fit_limits(scene: Scene, armature: Object, bones: Sequence[str], only_widen: bool) -> None:
    """Set the limits of the named bodies to what the clip uses, and a little more."""
    recording = Recording(frame_range(scene), [armature])
    finish(recording.record(scene))
    used = used_limits(read_ragdoll(armature, read_skeleton(scene, armature, recording)))
    joints = [bone for bone in bones if bone in used]
    if not joints:
        raise SinewError("None of these bones has a joint. Select a body other than the root")
    for bone in joints:
        own = settings.of(pose_bones(armature)[bone])
        for (least, most), (low, high) in zip(LIMITS, used[bone].tolist(), strict=True):
            low, high = low - _PLAY, high + _PLAY
            if only_widen:
                low, high = min(low, getattr(own, least)), max(high, getattr(own, most))
            setattr(own, least, low)
            setattr(own, most, high)


def reset_joint(bone: PoseBone) -> None:
    """Give `bone` the joint that Set Up chose."""
    own = settings.of(bone)
    fitted = json.loads(own.fitted or "{}")
    for name in ("joint", "joint_offset", "joint_rotation", *np.ravel(LIMITS).tolist()):
        if name in fitted:
            setattr(own, name, fitted[name])
        else:
            own.property_unset(name)


def as_on_bone(limits: Array, matrix: Array) -> Array:
    """A body's limits in the terms of its bone, whose world `matrix` may be mirrored."""
    is_mirrored = np.linalg.det(matrix[:3, :3]) < 0
    return np.concatenate([limits[:1], -limits[1:, ::-1]]) if is_mirrored else limits
