"""Shows the frames that are simulated so far on a physics rig, until the bake ends or is dropped.

What the rig had is held by its own properties, so it comes back after a save or an undo too.
"""

import bpy
from bpy.types import Action, Armature, Object

from ..curves import assign, remove_action
from ..typed import action_of
from .keys import AT_REST

_ACTION, _SKELETON = "_sinew_own_action", "_sinew_own_skeleton"


def show_preview(rig: Object, draft: Object) -> None:
    """Have `rig` play the keys of a `draft` of its next result. The draft is deleted."""
    end_preview(rig)
    rig[_ACTION] = action_of(rig)
    if rig.pose:
        rig[_SKELETON] = rig.data
    action, skeleton = action_of(draft), draft.data if draft.pose else None
    bpy.data.objects.remove(draft)
    _play(rig, action, skeleton)


def end_preview(rig: Object) -> None:
    if rig.get(_ACTION) is None:
        return
    draft = rig.data if rig.pose else None
    remove_action(rig)
    _play(rig, rig.pop(_ACTION), rig.pop(_SKELETON, None))
    if isinstance(draft, Armature) and not draft.users:
        remove_action(draft)
        bpy.data.armatures.remove(draft)


def end_previews() -> None:
    for obj in bpy.data.objects:
        end_preview(obj)


def _play(rig: Object, action: Action | None, skeleton: object) -> None:
    assign(rig, action)
    if isinstance(skeleton, Armature) and rig.pose:
        rig.data = skeleton
        for name, rest in AT_REST.items():  # a bone without keys would stay as it was left
            rig.pose.bones.foreach_set(name, rest * len(rig.pose.bones))
