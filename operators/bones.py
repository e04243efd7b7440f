"""Working on the selected bones."""

from bpy.types import Object, PoseBone

from ..addon import api, settings
from ..addon.commands.setup import scene_of
from ..addon.scene.read.joint_limits import fit_limits, reset_joint
from ..addon.scene.write.bone_keys import insert_key, key_at, remove_key
from ..addon.settings.bone import PARTS, BoneSettings
from ..addon.settings.fields import choice, factor, switch, text
from ..addon.translations import say
from ..addon.workspace import editing, selection
from ..addon.workspace.typed import Context
from .base import OnBones, OnCharacter, names_of


class SINEW_OT_add_body(OnBones):
    """Give each selected bone a body of its own"""

    bl_idname, bl_label = "sinew.add_body", "Add Body"

    def run_on(self, armature: Object, bones: list[PoseBone]) -> None:
        api.set_bones(armature, names_of(bones), is_body=True)
        api.setup(armature)


class SINEW_OT_remove_body(OnBones):
    """Let the selected bones ride on the body that carries them"""

    bl_idname, bl_label = "sinew.remove_body", "Remove Body"

    def run_on(self, armature: Object, bones: list[PoseBone]) -> None:
        api.set_bones(armature, names_of(bones), is_body=False)
        api.setup(armature)


class SINEW_OT_select_limb(OnBones):
    """Select all the bodies of this arm, leg, tail or neck"""

    bl_idname, bl_label = "sinew.select_limb", "Select Whole Limb"

    def run_on(self, armature: Object, bones: list[PoseBone]) -> None:
        names: list[str] = []
        for bone in bones:
            if bone.name not in names:
                names += api.limb(armature, bone.name)
        active = selection.active_bone(armature)
        selection.select_bones(
            armature, sorted(names, key=lambda n: not active or n != active.name)
        )


class SINEW_OT_only_these(OnBones):
    """Let just the selected bones swing, like a tail or hair. The rest stays as animated"""

    bl_idname, bl_label = "sinew.only_these", "Only These Bones"

    looseness: factor("Looseness", "Add lag, overshoot and follow-through, without sagging", 0.6)

    def run_on(self, armature: Object, bones: list[PoseBone]) -> None:
        api.only_these(armature, names_of(bones), self.looseness)


class SINEW_OT_mark(OnCharacter):
    """Say what the active bone is. The same bone on the other side follows"""

    bl_idname, bl_label = "sinew.mark", "Mark Body Part"

    part: choice("Body Part", "What this bone is, if Set Up has misread the character", PARTS)

    @classmethod
    def obstacle(cls, context: Context) -> str:
        if reason := super().obstacle(context):
            return reason
        bone = selection.active_bone(selection.the_character(context))
        return "" if bone else say("Select bones in Pose Mode, or a body in the list")

    def run(self, context: Context) -> None:
        armature = selection.the_character(context)
        bone = selection.active_bone(armature)
        assert bone
        api.mark(armature, bone.name, self.part)


class SINEW_OT_key_bones(OnBones):
    """Key this setting of all selected bones on this frame, or remove the keys that are there"""

    bl_idname, bl_label = "sinew.key_bones", "Key Setting"
    bl_options = {"UNDO", "INTERNAL"}

    setting: text("Setting", "Which of the bones' settings is keyed")

    def run(self, context: Context) -> None:
        field = BoneSettings.bl_rna.properties.get(self.setting)
        if not (field and field.is_animatable):
            raise api.SinewError(say('The setting "{name}" cannot be keyed', name=self.setting))
        armature = selection.the_character(context)
        bones = [selection.active_bone(armature), *editing.chosen_bones(armature)]
        bodies = [bone for bone in dict.fromkeys(bones) if bone and settings.of(bone).is_body]
        frame = context.scene.frame_current_final
        is_keyed = all(key_at(bone, self.setting, frame) for bone in bodies)
        for bone in bodies:
            (remove_key if is_keyed else insert_key)(bone, self.setting, frame)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()


class SINEW_OT_flip_hinge(OnBones):
    """Make the selected joints bend the other way"""

    bl_idname, bl_label = "sinew.flip_hinge", "Flip Hinge"

    def run_on(self, armature: Object, bones: list[PoseBone]) -> None:
        for bone in bones:
            editing.flip_hinge(bone)


class SINEW_OT_fit_limits(OnBones):
    """Make room in the limits of the selected joints for what the animation uses"""

    bl_idname, bl_label = "sinew.fit_limits", "Fit Limits to Clip"

    only_widen: switch("Only Widen", "Keep the room that a joint has beyond its animation")

    def run_on(self, armature: Object, bones: list[PoseBone]) -> None:
        fit_limits(scene_of(armature), armature, names_of(bones), self.only_widen)


class SINEW_OT_reset_joint(OnBones):
    """Give the selected joints the kind, the axes and the limits that Set Up chose"""

    bl_idname, bl_label = "sinew.reset_joint", "Reset Joint"

    def run_on(self, armature: Object, bones: list[PoseBone]) -> None:
        for bone in bones:
            reset_joint(bone)


CLASSES = (
    SINEW_OT_add_body,
    SINEW_OT_remove_body,
    SINEW_OT_select_limb,
    SINEW_OT_only_these,
    SINEW_OT_mark,
    SINEW_OT_key_bones,
    SINEW_OT_flip_hinge,
    SINEW_OT_fit_limits,
    SINEW_OT_reset_joint,
)
