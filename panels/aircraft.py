"""The sidebar's Aircraft panel."""

from bpy.types import UILayout

from ..addon import settings
from ..addon.settings.aircraft import AircraftSettings, TargetSettings
from ..addon.translations import say
from ..addon.workspace import selection
from ..addon.workspace.typed import Context
from .base import Menu, Sidebar, button, fields, hint, paragraph, wide


class SINEW_MT_aircraft(Menu):
    """Remove the flight, or all of the aircraft's settings"""

    bl_label = "Aircraft Menu"

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.operator("sinew.clear_flight", icon="X")
        layout.operator("sinew.clear_aircraft", icon="TRASH")


class SINEW_PT_aircraft(Sidebar):
    bl_label = "Aircraft"
    has_keys = True

    def fill(self, layout: UILayout, context: Context) -> None:
        if not (aircraft := selection.aircraft(context)):
            paragraph(layout, context, say("Select the targets, then the aircraft"))
            layout.operator("sinew.make_aircraft")
            return
        row, own = wide(layout), settings.of(aircraft).aircraft
        row.label(text=aircraft.name, icon="OBJECT_DATA", translate=False)
        row.menu("SINEW_MT_aircraft", text="", icon="DOWNARROW_HLT")
        fields(layout, own, "forward", "up")
        fields(layout, own, "trigger")
        fields(layout, own, "stick_pitch", "stick_turn")


class _Section(Sidebar):
    bl_parent_id = "SINEW_PT_aircraft"

    @classmethod
    def shows(cls, context: Context) -> bool:
        return bool(selection.aircraft(context))

    def fill(self, layout: UILayout, context: Context) -> None:
        if aircraft := selection.aircraft(context):
            self.draw_settings(layout, settings.of(aircraft).aircraft)

    def draw_settings(self, layout: UILayout, own: AircraftSettings) -> None:
        raise NotImplementedError


class SINEW_PT_aircraft_targets(_Section):
    bl_label = "Targets"
    bl_options = set()

    def draw_settings(self, layout: UILayout, own: AircraftSettings) -> None:
        for number, entry in enumerate(own.targets, start=1):
            box = layout.box()
            row = box.row(align=True)
            row.prop(entry, "object", text=str(number))
            button(row, "sinew.remove_target", "X", "", number=number)
            if entry.object:
                self._draw_part(box.column(), entry)
        layout.operator("sinew.add_target", icon="ADD")
        if len(own.targets) > 1 or own.is_property_set("target"):
            layout.use_property_decorate = True
            layout.prop(own, "target")

    @staticmethod
    def _draw_part(layout: UILayout, entry: TargetSettings) -> None:
        layout.prop(entry, "any_part")
        if not entry.any_part:
            layout.prop(entry, "part")
            if pose := (entry.part or entry.object).pose:
                layout.prop_search(entry, "bone", pose, "bones")
            elif entry.bone:  # left from an earlier target, and in the way of a bake
                layout.prop(entry, "bone", icon="ERROR")
        fields(layout, entry, "radius")


class SINEW_PT_aircraft_flight(_Section):
    bl_label = "Flight"

    def draw_settings(self, layout: UILayout, own: AircraftSettings) -> None:
        layout.prop(own, "airframe")
        if own.airframe == "CUSTOM":
            fields(layout, own, "pitch_rate", "yaw_rate", "roll_rate")
            layout.prop(own, "lag")
        layout.prop(own, "path")
        if own.path != "KEEP":
            fields(layout, own, "speed")
            if not own.speed:  # that of a hit or a blast is just 0
                hint(layout, say("As fast as its target"))
            fields(layout, own, "acceleration", "distance")
            layout.prop(own, "stalls")
            fields(layout, own, "stall_angle", "limiter", active=own.stalls)


class SINEW_PT_aircraft_aim(_Section):
    bl_label = "Aim"

    def draw_settings(self, layout: UILayout, own: AircraftSettings) -> None:
        layout.prop(own, "tuning")
        if own.tuning == "CUSTOM":
            fields(layout, own, "p", "i", "d", "bias")
            fields(layout, own, "filter_time", "filtered")
        fields(layout, own, "trim_angle", "noise")
        fields(layout, own, "snap_nose", "bend_gun")
        cheats = own.snap_nose or own.bend_gun
        fields(layout, own, "cheat_angle", "cheat_rate", active=cheats)


class SINEW_PT_aircraft_guns(_Section):
    bl_label = "Guns"

    def draw_settings(self, layout: UILayout, own: AircraftSettings) -> None:
        fields(layout, own, "muzzle_speed", "bullet_life", "fire_rate")
        fields(layout, own, "hold_angle", "hold_time")
        fields(layout, own, "tracer_width")


CLASSES = (
    SINEW_MT_aircraft,
    SINEW_PT_aircraft,
    SINEW_PT_aircraft_targets,
    SINEW_PT_aircraft_flight,
    SINEW_PT_aircraft_aim,
    SINEW_PT_aircraft_guns,
)
