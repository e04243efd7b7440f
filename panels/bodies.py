"""The tree of bodies, and the settings of the selected ones."""

import bpy
import numpy as np
from bpy.types import Pose, PoseBone, UILayout

from ..addon import settings
from ..addon.scene.read.bodies import LIMITS
from ..addon.scene.write.bone_keys import curve_of, key_at
from ..addon.settings.bone import PARTS
from ..addon.translations import say
from ..addon.workspace import editing, figures, selection, state, survey, typed
from ..addon.workspace.typed import Context, Icon, owner_of
from .base import Menu, OfCharacter, Sidebar, button, fields, mass_field, paragraph

_MODE_ICONS: dict[str, Icon] = {
    "MOTOR": "BONE_DATA",
    "KEYFRAMED": "KEYFRAME_HLT",
    "PINNED": "PINNED",
}
_DEEPEST = 8  # indenting a long tail any further would leave no room for the name


def _bodies(part: Pose | PoseBone) -> dict[str, figures.Body]:
    figure = figures.peek(owner_of(part))
    return figure.bodies if figure else {}


def _keyable(layout: UILayout, bone: PoseBone, name: str, is_wide: bool = False) -> None:
    """A setting with a key button of our own: see `bone_keys`."""
    row, frame = layout.row(align=True), typed.context().scene.frame_current_final
    field = row.column(align=True)
    field.use_property_split = not is_wide
    field.prop(settings.of(bone), name)
    icon: Icon = "DECORATE_ANIMATE" if curve_of(bone, name) else "DECORATE"
    icon = "DECORATE_KEYFRAME" if key_at(bone, name, frame) else icon
    button(row, "sinew.key_bones", icon, "", is_flat=True, setting=name)


class SINEW_UL_bodies(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        _context: Context,
        layout: UILayout,
        pose: Pose,
        bone: PoseBone,
        _icon: int,
        _state: object,
        _name: str,
    ) -> None:
        body, row = _bodies(pose).get(bone.name), layout.row(align=True)
        if body and body.depth:
            indent = row.row()
            indent.ui_units_x = 0.35 * min(body.depth, _DEEPEST)
            indent.label()
        row.label(text=bone.name, icon=_MODE_ICONS[settings.of(bone).mode], translate=False)
        if selection.is_selected(bone):
            row.label(text="", icon="RESTRICT_SELECT_OFF")

    def filter_items(  # type: ignore[override]
        self, _context: Context, pose: Pose, _name: str
    ) -> tuple[list[int], list[int]]:
        places = {name: place for place, name in enumerate(_bodies(pose))}
        wanted = self.filter_name.lower()
        shown = [settings.of(bone).is_body and wanted in bone.name.lower() for bone in pose.bones]
        ranks = [places.get(bone.name, len(places)) for bone in pose.bones]
        order = np.argsort(ranks, kind="stable").argsort().tolist()
        return [self.bitflag_filter_item * is_shown for is_shown in shown], order


class SINEW_MT_bodies(Menu):
    """More to do with the selected bones"""

    bl_label = "Selected Bones"

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.operator("sinew.select_limb", icon="RESTRICT_SELECT_OFF")
        layout.operator("sinew.only_these", icon="SOLO_ON")


class SINEW_PT_bodies(OfCharacter):
    bl_label = "Bodies"

    def fill(self, layout: UILayout, context: Context) -> None:
        survey.request(context.scene)
        armature = selection.the_character(context)
        row = layout.row()
        row.use_property_split = False
        row.template_list(
            "SINEW_UL_bodies", "", armature.pose, "bones", state.current(), "body_row", rows=6
        )
        column = row.column(align=True)
        column.operator("sinew.add_body", text="", icon="ADD")
        column.operator("sinew.remove_body", text="", icon="REMOVE")
        column.separator()
        column.operator("sinew.select_limb", text="", icon="GROUP_BONE")
        column.prop(state.current(), "use_mirror", text="", icon="MOD_MIRROR")
        column.separator()
        column.menu("SINEW_MT_bodies", text="", icon="DOWNARROW_HLT")

        bone = selection.active_bone(armature)
        if not bone:
            paragraph(layout, context, say("Select bones in Pose Mode, or a body in the list"))
        elif not settings.of(bone).is_body:
            paragraph(layout, context, say('"{bone}" has no body of its own', bone=bone.name))
        else:
            if (count := len({bone, *selection.selected_bones(armature)})) > 1:
                paragraph(layout, context, say("Editing {count} bones", count=count), "INFO")
            self._draw_body(layout.column(), bone)

    @staticmethod
    def _draw_body(layout: UILayout, bone: PoseBone) -> None:
        own = settings.of(bone)
        layout.context_pointer_set(editing.EDITED_BONE, bone)
        _keyable(layout, bone, "mode")
        if own.mode == "PINNED" or own.pin_target:
            layout.prop(own, "pin_target")
        column = layout.column(align=True)
        column.active = own.mode != "KEYFRAMED"
        for name in ("strength", "looseness", "blend"):
            _keyable(column, bone, name)


class SINEW_PT_limbs(OfCharacter):
    bl_label, bl_parent_id = "Legs, Arms and Head", "SINEW_PT_bodies"

    def fill(self, layout: UILayout, context: Context) -> None:
        armature = selection.the_character(context)
        if figure := figures.peek(armature):
            found = say(
                "Legs: {legs}. Arms: {arms}. Head: {head}",
                legs=len(figure.legs),
                arms=len(figure.arms),
                head=figure.head or "-",
            )
            paragraph(layout, context, found)
        paragraph(layout, context, say("If the overlay is wrong, click a bone and say what it is"))
        bone = selection.active_bone(armature)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for part, label, _ in PARTS:
            is_chosen = bone and settings.of(bone).part == part
            button(grid, "sinew.mark", "CHECKMARK" if is_chosen else "NONE", say(label), part=part)


class _OfBody(Sidebar):
    bl_parent_id = "SINEW_PT_bodies"

    @classmethod
    def shows(cls, context: Context) -> bool:
        bone = selection.active_bone(selection.character(context))
        return bool(bone and settings.of(bone).is_body)

    def fill(self, layout: UILayout, context: Context) -> None:
        bone, layout = selection.active_bone(selection.character(context)), layout.column()
        assert bone
        layout.context_pointer_set(editing.EDITED_BONE, bone)
        self.draw_bone(layout, context, bone)

    def draw_bone(self, layout: UILayout, context: Context, bone: PoseBone) -> None:
        raise NotImplementedError


class SINEW_PT_joint(_OfBody):
    bl_label = "Joint"

    def draw_bone(self, layout: UILayout, context: Context, bone: PoseBone) -> None:
        own, body = settings.of(bone), _bodies(bone).get(bone.name)
        if body and not body.parent:
            paragraph(layout, context, say("This body carries the others, so it has no joint"))
            return
        layout.prop(own, "joint")
        for pair in LIMITS[: {"BALL": 3, "HINGE": 1, "FREE": 0}[own.joint]]:
            fields(layout, own, *pair)
        layout.separator()
        if own.joint == "HINGE":
            layout.operator("sinew.flip_hinge", icon="ARROW_LEFTRIGHT")
        if own.joint != "FREE":
            button(layout, "sinew.fit_limits", "ACTION", only_widen=True)
        layout.operator("sinew.reset_joint", icon="LOOP_BACK")
        layout.prop(state.current(), "handles")


class SINEW_PT_joint_frame(_OfBody):
    bl_label = "Position and Axes"

    def draw_bone(self, layout: UILayout, context: Context, bone: PoseBone) -> None:
        layout.prop(settings.of(bone), "joint_offset")
        layout.prop(settings.of(bone), "joint_rotation")


class SINEW_PT_shape(_OfBody):
    bl_label = "Shape"

    def draw_bone(self, layout: UILayout, context: Context, bone: PoseBone) -> None:
        fields(layout, settings.of(bone), "shape", "shape_scale")
        mass_field(layout, context, owner_of(bone), bone.name)
        layout.prop(settings.of(bone), "ignore")


class SINEW_PT_cloth(_OfBody):
    bl_label = "Cloth and Flesh"

    def draw_bone(self, layout: UILayout, context: Context, bone: PoseBone) -> None:
        layout.active = settings.of(bone).mode != "KEYFRAMED"
        for name in ("pushed", "link", "jiggle"):
            layout.prop(settings.of(bone), name)


class SINEW_PT_body_realism(_OfBody):
    bl_label = "Contact"

    def draw_bone(self, layout: UILayout, context: Context, bone: PoseBone) -> None:
        for name in ("keep_exact", "contact"):
            _keyable(layout, bone, name)


class SINEW_PT_muscle(_OfBody):
    bl_label = "Muscle"

    def draw_bone(self, layout: UILayout, context: Context, bone: PoseBone) -> None:
        own = settings.of(bone)
        _keyable(layout, bone, "use_custom_motor", is_wide=True)
        column = layout.column(align=True)
        column.active = own.use_custom_motor
        _keyable(column, bone, "frequency")
        _keyable(column, bone, "damping_ratio")
        _keyable(layout, bone, "max_force")
        layout.prop(own, "rotation_target")
        _keyable(layout, bone, "drive")
        if own.drive == "TWIST_SWING":
            _keyable(layout, bone, "twist_strength")
            _keyable(layout, bone, "swing_strength")


CLASSES = (
    SINEW_UL_bodies,
    SINEW_MT_bodies,
    SINEW_PT_bodies,
    SINEW_PT_limbs,
    SINEW_PT_joint,
    SINEW_PT_joint_frame,
    SINEW_PT_shape,
    SINEW_PT_cloth,
    SINEW_PT_body_realism,
    SINEW_PT_muscle,
)
