"""Sinew's operators."""

import bpy

from . import (
    acts,
    aircraft,
    bake,
    bones,
    character,
    click,
    drag,
    get_up,
    hits,
    holds,
    native,
    poses,
    production,
    reactions,
    realism,
    review,
    stunts,
    takes,
    world,
)

MODULES = (
    character,
    click,
    get_up,
    realism,
    hits,
    holds,
    acts,
    bake,
    poses,
    bones,
    drag,
    stunts,
    world,
    reactions,
    review,
    production,
    native,
    takes,
    aircraft,
)

register, unregister = bpy.utils.register_classes_factory(
    [operator for module in MODULES for operator in module.CLASSES]
)
