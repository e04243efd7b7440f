"""The objects that a bake adds to the scene. Each points back at its aircraft."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..scene.curves import remove_action

_MARK = "sinew_made"


def made_for(aircraft: Any, role: str | None = None) -> list[Any]:
    everything: Any = bpy.data.objects
    return [
        obj
        for obj in everything
        if obj.sinew.aircraft.owner == aircraft and role in (None, obj.sinew.aircraft.role)
    ]


def abandoned(scene: Any) -> list[Any]:
    """What was made for aircraft that have since been deleted."""
    made = (obj for obj in scene.objects if obj.sinew.aircraft.role != "NONE" and not obj.library)
    owners = ((obj, obj.sinew.aircraft.owner) for obj in made)
    return [obj for obj, owner in owners if not (owner and owner.users_scene)]


def is_relied_on(made: bpy.types.Object) -> bool:
    """Whether a child, a constraint, a driver or the like points at it."""
    users = bpy.data.user_map(subset=[made])[made]
    scenes = (user for user in users if isinstance(user, bpy.types.Scene))
    drivers = (c.driver for s in scenes if s.animation_data for c in s.animation_data.drivers)
    targets = (t.id for driver in drivers if driver for v in driver.variables for t in v.targets)
    holders = bpy.types.Scene | bpy.types.Collection | bpy.types.Screen | bpy.types.WorkSpace
    return made in targets or not all(isinstance(user, holders) for user in users)


def add(collection: Any, aircraft: Any, role: str, name: str, data: Any = None) -> Any:
    made: Any = bpy.data.objects.new(name, data)
    made.sinew.aircraft.role, made.sinew.aircraft.owner = role, aircraft
    collection.objects.link(made)
    return made


def add_collection(scene: Any, name: str) -> Any:
    """One that goes when the last object in it is removed."""
    collection = bpy.data.collections.new(name)
    collection[_MARK] = True
    scene.collection.children.link(collection)
    return collection


def remove(objects: Iterable[Any]) -> None:
    """Delete the objects, and whatever only they used."""
    for obj in objects:
        mesh, homes = obj.data, obj.users_collection
        remove_action(obj)
        bpy.data.objects.remove(obj)
        for home in homes:
            if _MARK in home and not (home.objects or home.children):
                bpy.data.collections.remove(home)
        if mesh and not mesh.users:
            materials = set(filter(None, mesh.materials))
            bpy.data.meshes.remove(mesh)
            bpy.data.batch_remove([material for material in materials if not material.users])
