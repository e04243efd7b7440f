"""What an action that the rig is not playing would make its bodies do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce

import bpy
import numpy as np
from bpy.types import Action, Object, Scene
from mathutils import Matrix

from ... import settings
from ...errors import SinewError
from ...progress import finish
from ...ragdoll.fitting.ragdoll import Ragdoll, admitting
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Character
from ..curves import assign, channels, curves_of
from ..evaluate.private_scene import evaluate, scene_for
from ..evaluate.recording import Recording
from ..typed import animation_of, bones_of
from ..write.armature_copy import local_copy
from .skeleton import require_usable

_LONGEST = 10_000  # frames


def with_actions(
    scene: Scene, armature: Object, ragdoll: Ragdoll, character: Character, scale: float
) -> Character:
    """`character` with the actions that its reflexes play."""
    own, reflexes = settings.of(armature), character.reflexes
    idles = [own.idle_action] if own.idle_action and reflexes.halt.any() else []
    rises = [entry.action for entry in own.get_up_actions if entry.action and reflexes.get_up.any()]
    motions = [sample_action(scene, armature, ragdoll, action, scale) for action in idles + rises]
    idle = motions.pop(0) if idles else None
    return playing(character, idle, tuple(motions))


def playing(character: Character, idle: Pose | None, get_ups: tuple[Pose, ...]) -> Character:
    """`character` with those motions, and joints that admit them."""
    bodies = reduce(admitting, get_ups if idle is None else (idle, *get_ups), character.bodies)
    return replace(character, bodies=bodies, idle=idle, get_ups=get_ups)


def sample_action(
    scene: Scene, armature: Object, ragdoll: Ragdoll, action: Action, scale: float
) -> Pose:
    """(frames, bodies): the poses in the world on each frame of `action`, and on at least two.

    The object stands as it does on the scene's first frame. `scale` is metres a scene unit.
    """
    first, last = map(round, action.frame_range[:])
    if last - first > _LONGEST:
        raise SinewError(
            f'The action "{action.name}" of "{armature.name}" is longer than {_LONGEST:,} frames.'
            " Give it a shorter manual frame range"
        )
    with _stand_in(scene, armature, action) as (copy, space):
        recording = Recording(range(first, max(last, first + 1) + 1), [copy])
        finish(recording.record(scene))
        bones = recording.poses[copy][:, ragdoll.tree.bones]
        matrices = space @ recording.matrices[copy][:, None] @ bones
    labels = [f'The bone "{bone}" in the action "{action.name}"' for bone in ragdoll.bodies.names]
    require_usable(matrices, recording, labels)
    poses = Pose.of(matrices)
    return Pose(poses.position * scale, poses.rotation) @ ragdoll.frames


@contextmanager
def _stand_in(scene: Scene, armature: Object, action: Action) -> Iterator[tuple[Object, Array]]:
    """A copy that plays only `action` and has no parent, and the space in which it then stands."""
    copy = local_copy(armature)
    try:
        with scene_for(scene, [copy]) as private:
            start = copy.evaluated_get(evaluate(private, scene.frame_start))
            world, basis = np.array(start.matrix_world), start.matrix_basis.copy()
        # Its own animation has left it in the pose of whatever frame the user is on.
        animated = _keyed_bones(curves_of(copy, nla=True))
        for bone in bones_of(copy):
            if bone.path_from_id() in animated:
                bone.matrix_basis = Matrix()
        copy.parent, copy.matrix_basis = None, basis
        copy.constraints.clear()
        animation = animation_of(copy)
        animation.use_tweak_mode = animation.use_nla = False
        animation.action_influence, animation.action_blend_type = 1.0, "REPLACE"
        assign(copy, action)
        keyed = _keyed_bones([curve for curves in channels(action) for curve in curves])
        if not any(bone.path_from_id() in keyed for bone in bones_of(copy)):
            raise SinewError(
                f'The action "{action.name}" moves no bone of "{armature.name}".'
                " Choose an action that was made for this rig"
            )
        yield copy, world @ np.linalg.inv(np.array(basis))
    finally:
        bpy.data.objects.remove(copy)


def _keyed_bones(curves: list[bpy.types.FCurve]) -> set[str]:
    return {curve.data_path.rpartition(".")[0] for curve in curves}
