"""The sidebar's Aircraft panel."""

from typing import Any

from ..addon.translations import say
from .base import Sidebar, fields, paragraph


class SINEW_PT_aircraft(Sidebar):
    bl_label = "Aircraft"
    bl_order = 90

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings = context.object and context.object.sinew.aircraft
        if not (settings and settings.is_aircraft):
            paragraph(layout, context, say("Select the targets, then the aircraft"))
            layout.operator("sinew.make_aircraft")
            return
        layout.operator("sinew.bake")
        layout.operator("sinew.clear_flight")
        layout.operator("sinew.clear_aircraft")
        layout.use_property_split = True
        fields(layout, settings, "forward", "up")
        fields(layout, settings, "trigger")
        fields(layout, settings, "stick_pitch", "stick_turn")


class _Section(Sidebar):
    bl_parent_id = "SINEW_PT_aircraft"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and context.object.sinew.aircraft.is_aircraft)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        self.draw_settings(layout, context.object.sinew.aircraft)

    def draw_settings(self, layout: Any, settings: Any) -> None:
        raise NotImplementedError


class SINEW_PT_aircraft_targets(_Section):
    bl_label = "Targets"
    bl_options = set()

    def draw_settings(self, layout: Any, settings: Any) -> None:
        for number, entry in enumerate(settings.targets, start=1):
            box = layout.box()
            row = box.row(align=True)
            row.prop(entry, "object", text=str(number))
            row.operator("sinew.remove_target", text="", icon="X").number = number
            if entry.object:
                self._draw_part(box.column(), entry)
        layout.operator("sinew.add_target", icon="ADD")
        if len(settings.targets) > 1 or settings.is_property_set("target"):
            layout.use_property_decorate = True
            layout.prop(settings, "target")

    @staticmethod
    def _draw_part(layout: Any, entry: Any) -> None:
        layout.prop(entry, "any_part")
        if not entry.any_part:
            layout.prop(entry, "part")
            if pose := (entry.part or entry.object).pose:
                layout.prop_search(entry, "bone", pose, "bones")
            elif entry.bone:  # left from an earlier target, and in the way of a bake
                layout.prop(entry, "bone", icon="ERROR")
        layout.prop(entry, "radius")


class SINEW_PT_aircraft_flight(_Section):
    bl_label = "Flight"

    def draw_settings(self, layout: Any, settings: Any) -> None:
        layout.prop(settings, "airframe")
        if settings.airframe == "CUSTOM":
            fields(
                layout,
                settings,
                pitch_rate=say("Pitch/s"),
                yaw_rate=say("Yaw/s"),
                roll_rate=say("Roll/s"),
            )
            layout.prop(settings, "lag")
        layout.prop(settings, "path")
        if settings.path != "KEEP":
            fields(layout, settings, "speed", "acceleration", "distance")
            layout.prop(settings, "stalls")
            fields(layout, settings, "stall_angle", "limiter", active=settings.stalls)


class SINEW_PT_aircraft_aim(_Section):
    bl_label = "Aim"

    def draw_settings(self, layout: Any, settings: Any) -> None:
        layout.prop(settings, "tuning")
        if settings.tuning == "CUSTOM":
            fields(layout, settings, "p", "i", "d", "bias")
            fields(layout, settings, "filter_time", "filtered")
        fields(layout, settings, "trim_angle", "noise")
        fields(layout, settings, "snap_nose", "bend_gun")
        cheats = settings.snap_nose or settings.bend_gun
        fields(layout, settings, "cheat_angle", active=cheats, cheat_rate=say("Drift/s"))


class SINEW_PT_aircraft_guns(_Section):
    bl_label = "Guns"

    def draw_settings(self, layout: Any, settings: Any) -> None:
        fields(layout, settings, "muzzle_speed", "bullet_life", fire_rate=say("Shots/s"))
        fields(layout, settings, "hold_angle", "hold_time")
        layout.prop(settings, "tracer_width")


CLASSES = (
    SINEW_PT_aircraft,
    SINEW_PT_aircraft_targets,
    SINEW_PT_aircraft_flight,
    SINEW_PT_aircraft_aim,
    SINEW_PT_aircraft_guns,
)
