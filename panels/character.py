"""The settings of a whole character, and its hits."""

from typing import Any

from ..addon.scene import cast
from ..addon.workspace import selection
from .base import Sidebar, fields, switches


class OfCharacter(Sidebar):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(selection.character(context))


class SINEW_PT_character(OfCharacter):
    bl_label = "Character"
    bl_order = 40

    def draw(self, context: Any) -> None:
        layout, own = self.form(), selection.character(context).sinew
        layout.operator_menu_enum("sinew.use_profile", "profile")
        layout.prop(own, "mass")
        layout.prop(own, "real_height", text="Real Height (m)")
        layout.prop(own, "ignore")
        switches(layout, own, "plant_feet", "self_collision", "soft_limits", "loop")


class SINEW_PT_knock_down(OfCharacter):
    bl_label = "Knock-Down"
    bl_parent_id = "SINEW_PT_character"

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(selection.character(context).sinew, "knock_down", text="")

    def draw(self, context: Any) -> None:
        layout, own = self.form(keyable=True), selection.character(context).sinew
        fields(layout, own, "knock_down_speed", "down_time", active=own.knock_down)
        layout.prop(own, "rejoin_time")
        switches(layout, own, "rejoin_in_place")


class SINEW_PT_hits(OfCharacter):
    bl_label = "Hits"
    bl_order = 45

    def draw(self, context: Any) -> None:
        layout, character = self.form(), selection.character(context)
        layout.operator("sinew.add_hit", icon="ADD")
        arrows: list[Any] = cast.hits(context.scene)
        for arrow in sorted(arrows, key=lambda arrow: arrow.sinew.hit.frame):
            if arrow.sinew.hit.character == character:
                self._draw_hit(layout.box().column(), arrow)

    @staticmethod
    def _draw_hit(layout: Any, arrow: Any) -> None:
        hit, row = arrow.sinew.hit, layout.row(align=True)
        jump = row.operator(
            "sinew.jump", text=arrow.name, icon="EMPTY_SINGLE_ARROW", translate=False
        )
        jump.owner, jump.bone, jump.frame = arrow.session_uid, "", hit.frame
        row.context_pointer_set("object", arrow)
        row.operator("sinew.remove_hit", text="", icon="X")
        layout.prop_search(hit, "bone", hit.character.pose, "bones")
        fields(layout, hit, "frame", "speed", "weaken", "recovery")


CLASSES = (SINEW_PT_character, SINEW_PT_knock_down, SINEW_PT_hits)
