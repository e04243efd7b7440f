"""A character's holds."""

from typing import Any

from ..addon.scene import cast
from ..addon.workspace import selection
from .base import Sidebar, fields, switches


class SINEW_PT_holds(Sidebar):
    bl_label = "Holds"
    bl_order = 46

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_any_selected = any(obj.pose and obj.sinew.version for obj in context.selected_objects)
        return bool(selection.character(context) or is_any_selected or _holds(context))

    def draw(self, context: Any) -> None:
        layout = self.form()
        layout.operator("sinew.add_hold", icon="ADD")
        for empty in sorted(_holds(context), key=lambda empty: empty.sinew.hold.first):
            self._draw_hold(layout.box().column(), empty)

    @staticmethod
    def _draw_hold(layout: Any, empty: Any) -> None:
        hold, row = empty.sinew.hold, layout.row(align=True)
        jump = row.operator("sinew.jump", text=empty.name, icon="LINKED", translate=False)
        jump.owner, jump.bone, jump.frame = empty.session_uid, "", hold.first
        row.context_pointer_set("object", empty)
        row.operator("sinew.remove_hold", text="", icon="X")
        if hold.character:
            layout.prop_search(hold, "bone", hold.character.pose, "bones")
        layout.prop(hold.target, "object")
        if hold.target.object and hold.target.object.pose:
            layout.prop_search(hold.target, "bone", hold.target.object.pose, "bones")
        fields(layout, hold, "first", "lets_go", *(["last"] if hold.lets_go else []))
        fields(layout, hold, "length", "breaks_at")
        switches(layout, hold, "drops")


def _holds(context: Any) -> list[Any]:
    """Those by or on what is selected."""
    meant = {selection.character(context), selection.subject(context)} - {None}
    empties: list[Any] = cast.holds(context.scene)
    return [e for e in empties if meant & {e, e.sinew.hold.character, e.sinew.hold.target.object}]


CLASSES = (SINEW_PT_holds,)
