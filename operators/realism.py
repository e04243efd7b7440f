"""The buttons of Realism."""

from ..addon import settings
from ..addon.scene.curves import animated_paths, curves_of
from ..addon.translations import say
from ..addon.workspace import selection
from ..addon.workspace.typed import Context
from .base import OnCharacter

_KEEP_POSE = "sinew.keep_pose"


class SINEW_OT_add_realism(OnCharacter):
    """Turn Realism up to 1, so that the next bake gives the animation weight"""

    bl_idname = "sinew.add_realism"
    bl_label = "Add Realism"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if reason := super().obstacle(context):
            return reason
        is_keyed = "sinew.realism" in animated_paths(selection.the_character(context))
        return say("Realism has keys. Change those instead") if is_keyed else ""

    def run(self, context: Context) -> None:
        settings.of(selection.the_character(context)).realism = 1.0


class SINEW_OT_keep_this_pose(OnCharacter):
    """Key Keep Pose on for this frame alone, so that Realism leaves its pose exactly as it is"""

    bl_idname = "sinew.keep_this_pose"
    bl_label = "Keep This Pose"

    def run(self, context: Context) -> None:
        armature, now = selection.the_character(context), context.scene.frame_current
        own = settings.of(armature)
        curve = next((c for c in curves_of(armature) if c.data_path == _KEEP_POSE), None)
        values = {
            f: bool(curve.evaluate(f) if curve else own.keep_pose) for f in (now - 1, now + 1)
        }
        for frame, value in (values | {now: True}).items():
            own.keep_pose = value
            armature.keyframe_insert(_KEEP_POSE, frame=frame)


CLASSES = (SINEW_OT_add_realism, SINEW_OT_keep_this_pose)
