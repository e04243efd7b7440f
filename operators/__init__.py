"""Sinew's operators."""

import bpy

from . import (
    aircraft,
    bake,
    bones,
    character,
    drag,
    get_up,
    holds,
    native,
    production,
    review,
    stunts,
    takes,
    world,
)

MODULES = (
    character,
    get_up,
    holds,
    bake,
    bones,
    drag,
    stunts,
    world,
    review,
    production,
    native,
    takes,
    aircraft,
)

register, unregister = bpy.utils.register_classes_factory(
    [operator for module in MODULES for operator in module.CLASSES]
)
