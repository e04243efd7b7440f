"""`object.sinew.blast`: an empty that throws characters and props outward."""

import bpy

from .fields import factor, integer, number, switch


def _show_radius(settings: "BlastSettings", _context: bpy.types.Context) -> None:
    if isinstance(settings.id_data, bpy.types.Object):
        settings.id_data.empty_display_size = settings.radius


class BlastSettings(bpy.types.PropertyGroup):
    is_blast: switch("Blast", "This object throws characters and props outward")
    frame: integer("Frame", "When the blast goes off", 1)
    speed: number(
        "Speed",
        "How fast it throws what is at its center. Further out it throws less",
        8.0,
        min=0.0,
        max=200.0,
        soft_max=30.0,
        unit="VELOCITY",
    )
    radius: number(
        "Radius",
        "How far it reaches. Scaling the empty scales this too",
        4.0,
        min=0.001,
        unit="LENGTH",
        update=_show_radius,
    )
    lift: factor("Lift", "How much it throws things upward as well as outward", 0.5)
    spin: number("Spin", "How fast it sets things tumbling", 1.0, min=0.0, max=5.0)
    knocks_down: switch(
        "Always Knock Down",
        "A character that is thrown off its feet falls, even if its Knock-Down is off",
        True,
    )
