"""Sinew's operators."""

import bpy

from . import aircraft

register, unregister = bpy.utils.register_classes_factory(aircraft.CLASSES)
