"""Set Up: give an armature bodies and joints."""

import json
from collections.abc import Mapping

import bpy
import numpy as np
from bpy.types import Object, PoseBone, Scene
from numpy.typing import ArrayLike

from .. import settings
from ..errors import SinewError
from ..processes.cores import one_thread
from ..progress import finish
from ..ragdoll.fitting.joints import fit_joints
from ..ragdoll.fitting.tree import build_tree, choose_bodies
from ..scene import cast
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.read.bodies import (
    joint_settings,
    layout_steps,
    marked_parts,
    pose_bones,
    preview_skeleton,
)
from ..settings.versions import require_current, stamp
from ..solvers import keep_choice

# With a Threshold of 0, a character falls only when it loses its balance.
_FALLS = {"knock_down": True, "knock_down_speed": 0.0, "down_time": 1.5}


@out_of_edit_mode()
@one_thread()
def setup(armature: Object, reflexes: bool | None = None, falls: bool | None = None) -> None:
    """Choose the bodies, shapes and joints of `armature` from its joints, skin and animation.

    A new character gets Reflexes and, if it has legs, Knock-Down: it falls when it loses its
    balance, and gets up. With `reflexes=False` it gets neither, and `falls` decides on Knock-Down
    alone. Running it again keeps whatever you have changed since, and do not ask for here.
    """
    pose_bones(armature)
    scene = scene_of(armature)
    if cast.is_copy(armature):
        source = cast.source_of(armature)
        raise SinewError(
            f'"{armature.name}" is the result of a bake. Set up "{source.name}" instead'
        )
    if armature.library:
        raise SinewError(f'"{armature.name}" is linked. Make a library override of it first')
    require_current(scene)
    require_current(armature)
    if armature.pose is None or len(armature.pose.bones) != len(armature.data.bones):  # type: ignore[union-attr]
        scene.view_layers[0].update()
    bones = list(pose_bones(armature))
    skeleton = preview_skeleton(scene, armature)
    links, layout = finish(layout_steps(armature, skeleton, remember=True))
    chosen = choose_bodies(skeleton, links, layout)
    chosen[list(marked_parts(armature))] = True
    for bone, is_body in zip(bones, chosen.tolist(), strict=True):
        _suggest(bone, {"is_body": is_body})
    is_body = np.array([settings.of(bone).is_body for bone in bones])
    if is_body.any():
        tree = build_tree(skeleton, links, layout, is_body)
        for row, joint in fit_joints(skeleton, tree).items():
            _suggest(bones[row], joint_settings(joint, skeleton.matrices[skeleton.usual[0], row]))
    own = settings.of(armature)
    is_new, own.is_character = not own.version, True
    if reflexes is not None:
        own.reflexes = reflexes
    elif is_new and not own.is_property_set("reflexes"):
        own.reflexes = True
    if falls is False:
        own.knock_down = False
    elif layout.legs and (falls or (is_new and own.reflexes)):
        for name, value in _FALLS.items():
            if falls or not own.is_property_set(name):
                setattr(own, name, value)
    stamp(armature)
    stamp(scene)
    keep_choice(scene)


def scene_of(obj: Object) -> Scene:
    scenes = obj.users_scene
    if not scenes:
        raise SinewError(f'"{obj.name}" is in no scene. Link it to one')
    return bpy.context.scene if bpy.context.scene in scenes else scenes[0]


def _suggest(bone: PoseBone, values: Mapping[str, ArrayLike]) -> None:
    """Set each value, unless the user has changed it from what was suggested before."""
    own = settings.of(bone)
    fitted = json.loads(own.fitted or "{}")
    for name, value in values.items():
        is_edited = (
            not _same(getattr(own, name), fitted[name])
            if name in fitted
            else own.is_property_set(name)
        )
        if not is_edited:
            setattr(own, name, value)
    own.fitted = json.dumps({**fitted, **values})


def _same(a: ArrayLike, b: ArrayLike) -> bool:
    return bool(a == b if isinstance(a, str) else np.allclose(a, b, atol=1e-5))
