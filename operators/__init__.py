"""Sinew's operators."""

import bpy

from . import (
    aircraft,
    bake,
    bones,
    character,
    drag,
    holds,
    native,
    production,
    review,
    stunts,
    world,
)

MODULES = (character, holds, bake, bones, drag, stunts, world, review, production, native, aircraft)

register, unregister = bpy.utils.register_classes_factory(
    [operator for module in MODULES for operator in module.CLASSES]
)
