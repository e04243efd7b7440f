"""Sinew's operators."""

import bpy

from . import aircraft, character

register, unregister = bpy.utils.register_classes_factory((*character.CLASSES, *aircraft.CLASSES))
