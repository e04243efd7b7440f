"""The frames whose keys an animator expects to find again, however few keys are kept."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import FCurve, Object, Scene

from ..progress import finish
from ..ragdoll.fitting.skeleton import spread
from ..ragdoll.fitting.stances import stances
from ..ragdoll.maths.pose import Pose
from ..ragdoll.maths.rotation import Array
from ..scene.clips import bone_curves, object_curves
from ..scene.curves import channels, curves_of
from ..scene.evaluate.recording import Recording
from ..scene.read.bodies import read_ragdoll
from ..scene.read.character import read_character
from ..scene.read.repeating import clip_frames
from ..scene.read.skeleton import read_skeleton
from ..scene.timing import frame_rate, key_times
from ..scene.typed import bones_of
from ..scene.write.drivers import LAG

_LOOKS = 25  # frames from which the legs are found
_DENSE = 0.5  # keys a frame: a curve with more was captured or baked, and has no key poses
_POSE = 0.3  # of the most curves that share a frame: fewer keys on one are a detail, and no pose


def footfalls(scene: Scene, armature: Object, simulated: Recording) -> list[int]:
    """The first and the last frame on which each foot stands, in the result that was recorded."""
    ((rig, poses),), frames, fps = simulated.poses.items(), simulated.frames, frame_rate(scene)
    looks = Recording([frames[row] for row in spread(len(frames), _LOOKS)], [armature])
    finish(looks.record(scene))
    ragdoll = read_ragdoll(armature, read_skeleton(scene, armature, looks))
    character = read_character(armature, ragdoll, looks, [], 1.0, fps)
    rows = [bones_of(rig).find(name) for name in ragdoll.bodies.names]
    motion = Pose.of(simulated.matrices[rig][:, None] @ poses[:, rows]) @ ragdoll.frames
    changes = np.diff(
        stances(character, character.bodies.anatomy.legs, motion, fps).astype(int), axis=0
    )
    return [frames[row] for row in (*np.nonzero(changes > 0)[0] + 1, *np.nonzero(changes < 0)[0])]


def key_poses(scene: Scene, armature: Object, rig: Object, frames: Sequence[int]) -> list[int]:
    """Those of `frames` on which the result comes to a pose that the clip has keys for."""
    spacing = float(key_times(scene, 1))
    lag = next((curve for curve in curves_of(rig) if curve.data_path == f'["{LAG}"]'), None)
    late = [lag.evaluate(frame * spacing) / spacing if lag else 0 for frame in frames]
    played = np.round(clip_frames(scene, armature, np.subtract(frames, late)))
    counts = Counter[int]()
    for times in _keyed_times(armature, (frames[-1] + 1) * spacing):
        counts.update(set(np.round(times / spacing).astype(int).tolist()))
    poses = [frame for frame, count in counts.items() if count >= _POSE * max(counts.values())]
    is_new = np.append(True, np.diff(played) != 0)
    return [frames[row] for row in np.flatnonzero(np.isin(played, poses) & is_new).tolist()]


def _keyed_times(armature: Object, until: float) -> Iterator[Array]:
    """For each hand-keyed curve that plays, where its keys are on the timeline."""
    for curve in (*bone_curves(curves_of(armature)), *object_curves(armature)):
        yield _times(curve, until)
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    for strip in (each for track in tracks if not track.mute for each in track.strips):
        start, end = strip.action_frame_start, strip.action_frame_end
        for curves in channels(strip.action) if strip.action and not strip.mute else ():
            for times in (_times(curve, end) for curve in bone_curves(curves)):
                times = times[(times >= start) & (times <= end)]
                times = end - times if strip.use_reverse else times - start
                laps = (end - start) * np.arange(np.ceil(strip.repeat))[:, None]
                times = strip.frame_start + strip.scale * (times + laps).ravel()
                yield times[times <= strip.frame_end]


def _times(curve: FCurve, until: float) -> Array:
    times = np.array([key.co.x for key in curve.keyframe_points])
    if len(times) < 2 or len(times) - 1 > _DENSE * np.ptp(times):
        return times[:0]
    if not any(modifier.type == "CYCLES" for modifier in curve.modifiers):
        return times
    period = np.ptp(times)
    laps = np.arange(np.floor(-times[0] / period), np.ceil((until - times[0]) / period))
    return np.asarray(times + period * laps[:, None]).ravel()
