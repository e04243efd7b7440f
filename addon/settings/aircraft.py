"""`object.sinew.aircraft`."""

import bpy


class AircraftSettings(bpy.types.PropertyGroup):
    pass


CLASSES = (AircraftSettings,)
