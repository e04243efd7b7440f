"""Reads the figures of a scene, as the poses that its characters pass through."""

from dataclasses import replace

from bpy.types import Object, Scene

from ... import settings
from ...errors import SinewError
from ...progress import finish
from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.poses import KeyPose
from ...ragdoll.model.shot import Character
from .. import cast
from ..cast import bodies_of
from ..evaluate.recording import Recording
from ..read.skeleton import require_usable
from ..typed import bones_of


def fault_of(figure: Object) -> str:
    """Why this pose cannot be baked; empty if it can."""
    bones = (bone.name for bone in bodies_of(settings.of(figure).pose.character))
    for bone in (name for name in bones if name not in bones_of(figure)):
        return f'The pose "{figure.name}" has no bone "{bone}". Remove it, and add the pose again'
    return ""


def with_poses(
    scene: Scene,
    source: Object,
    ragdoll: Ragdoll,
    character: Character,
    recording: Recording,
    scale: float,
    fps: float,
) -> Character:
    keys = []
    for figure in cast.figures(scene):
        own = settings.of(figure).pose
        if own.character == source and own.frame in recording.frames[1:]:
            row = recording.frames.index(own.frame)
            pace = fps / recording.track(scene, "sinew.time_scale")[row]
            lead = min(max(round(own.lead_in * pace), 1), row)
            placement, bones = matrices_of(scene, figure, own.frame)
            pose = bodies_at(figure, ragdoll, placement @ bones, scale)
            keys.append(KeyPose(row - lead, lead, figure.name, pose))
    return replace(character, poses=tuple(keys))


def matrices_of(scene: Scene, rig: Object, frame: int) -> tuple[Array, Array]:
    """The world matrix of `rig` on `frame`, and its bones' matrices (bones, 4, 4) in its space."""
    recording = Recording([frame], [rig])
    finish(recording.record(scene))
    require_usable(recording.matrices[rig][:, None], recording, [f'"{rig.name}"'])
    return recording.matrices[rig][0], recording.poses[rig][0]


def bodies_at(figure: Object, ragdoll: Ragdoll, bones: Array, scale: float) -> Pose:
    """(bodies,): the bodies' poses in metres, for the figure's `bones` in the world."""
    if fault := fault_of(figure):
        raise SinewError(fault)
    pose = Pose.of(bones[[bones_of(figure).find(name) for name in ragdoll.bodies.names]])
    return Pose(pose.position * scale, pose.rotation) @ ragdoll.frames
