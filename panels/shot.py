"""What happens in the shot: its hits, holds, blasts and acts in order of time, and its timing."""

import bpy
import numpy as np
from bpy.types import Object, Scene, UILayout

from ..addon import settings
from ..addon.scene import cast
from ..addon.settings.act import WITH_BONE, WITH_TARGET
from ..addon.workspace import cues, selection, state
from ..addon.workspace.typed import Context, Icon
from .base import Sidebar, button, fields, switches

_ICONS: dict[str, Icon] = {
    "HIT": "EMPTY_SINGLE_ARROW",
    "HOLD": "LINKED",
    "BLAST": "SPHERE",
    "ACT": "USER",
    "POSE": "ARMATURE_DATA",
}


class SINEW_UL_cues(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        _context: Context,
        layout: UILayout,
        _scene: Scene,
        cue: Object,
        _icon: int,
        _state: object,
        _name: str,
    ) -> None:
        kind, own = cues.kind_of(cue), settings.of(cue)
        bone = {"HIT": own.hit.bone, "HOLD": own.hold.bone}.get(kind, "").rpartition(":")[2]
        bone = "" if own.hold.carries else bone
        split = layout.split(factor=0.18)
        split.label(text=str(cues.frame_of(cue)), translate=False)
        row = split.row(align=True)
        who = own.hit.character or own.hold.character
        text = f"{bone} ({who.name})" if bone and who else cue.name
        row.label(text=text, icon=_ICONS[kind], translate=False)
        row.context_pointer_set("object", cue)
        button(row, f"sinew.remove_{kind.lower()}", "X", "", is_flat=True)

    def filter_items(  # type: ignore[override]
        self, _context: Context, scene: Scene, _name: str
    ) -> tuple[list[int], list[int]]:
        places = {cue: place for place, cue in enumerate(cues.in_order(scene))}
        wanted, objects = self.filter_name.lower(), list(scene.objects)
        shown = (obj in places and wanted in obj.name.lower() for obj in objects)
        ranks = [places.get(obj, len(places)) for obj in objects]
        order = np.argsort(ranks, kind="stable").argsort().tolist()
        return [self.bitflag_filter_item * is_shown for is_shown in shown], order


class SINEW_PT_shot(Sidebar):
    bl_label = "Hits, Holds and Blasts"
    bl_options = set()
    has_keys = True

    @classmethod
    def shows(cls, context: Context) -> bool:
        return bool(cast.characters(context.scene) or cast.props(context.scene))

    def fill(self, layout: UILayout, context: Context) -> None:
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for name in ("drag_hit", "add_hit", "add_hold", "carry", "add_blast", "add_pose"):
            grid.operator(f"sinew.{name}")
        layout.operator_menu_enum("sinew.add_act", "kind")
        if count := len(cues.in_order(context.scene)):
            scene, own = context.scene, state.current()
            layout.template_list(
                "SINEW_UL_cues", "", scene, "objects", own, "cue_row", rows=min(count, 5)
            )
        if cue := cues.current(context):
            draw = {"HIT": _draw_hit, "HOLD": _draw_hold, "BLAST": _draw_blast, "ACT": _draw_act}
            draw["POSE"] = _draw_pose
            draw[cues.kind_of(cue)](layout.column(), cue)


def _draw_hit(layout: UILayout, arrow: Object) -> None:
    hit = settings.of(arrow).hit
    layout.prop_search(hit, "bone", hit.character.pose, "bones")
    fields(layout, hit, "frame", "speed", "weaken", "recovery", "wound")


def _draw_hold(layout: UILayout, empty: Object) -> None:
    hold = settings.of(empty).hold
    is_load = hold.target.object and settings.of(hold.target.object).is_prop and not hold.length
    if hold.character and not (is_load and hold.carries):
        layout.prop_search(hold, "bone", hold.character.pose, "bones")
    layout.prop(hold.target, "object")
    if hold.target.object and hold.target.object.pose:
        layout.prop_search(hold.target, "bone", hold.target.object.pose, "bones")
    fields(layout, hold, "first", "lets_go", *(["last"] if hold.lets_go else []))
    fields(layout, hold, "length", "breaks_at")
    switches(layout, hold, "drops", *(["carries"] if is_load else []))


def _draw_blast(layout: UILayout, empty: Object) -> None:
    blast = settings.of(empty).blast
    fields(layout, blast, "frame", "speed", "radius", "lift", "spin")
    switches(layout, blast, "knocks_down")


def _draw_act(layout: UILayout, empty: Object) -> None:
    act = settings.of(empty).act
    fields(layout, act, "kind", *(["manner"] if act.kind == "FALL" else []))
    if act.kind in WITH_TARGET:
        layout.prop(act, "target")
    if act.kind in WITH_BONE:
        layout.prop_search(act, "bone", act.character.pose, "bones")
    fields(layout, act, "first", "ends", *(["last"] if act.ends else []))
    fields(layout, act, "amount")


def _draw_pose(layout: UILayout, figure: Object) -> None:
    fields(layout, settings.of(figure).pose, "frame", "lead_in")
    layout.operator("sinew.drag_pose", icon="VIEW_PAN")


class SINEW_PT_timing(Sidebar):
    bl_label = "Timing"
    bl_parent_id = "SINEW_PT_shot"
    has_keys = True

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.prop(settings.of(context.scene), "time_scale")
        if source := selection.performer(context):
            layout.prop(settings.of(source), "blend")
        layout.operator("sinew.physics_between", icon="PREVIEW_RANGE")


CLASSES = (SINEW_UL_cues, SINEW_PT_shot, SINEW_PT_timing)
