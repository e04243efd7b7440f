"""The objects that a bake adds to the scene. Each points back at its aircraft."""

from collections.abc import Iterable

import bpy
from bpy.types import Collection, Mesh, Object, Scene

from ..scene.curves import remove_action
from ..settings.aircraft import aircraft_of

_MARK = "sinew_made"


def made_for(aircraft: Object, role: str | None = None) -> list[Object]:
    return [
        obj
        for obj in bpy.data.objects
        if aircraft_of(obj).owner == aircraft and role in (None, aircraft_of(obj).role)
    ]


def abandoned(scene: Scene) -> list[Object]:
    """What was made for aircraft that have since been deleted."""
    made = (obj for obj in scene.objects if aircraft_of(obj).role != "NONE" and not obj.library)
    owners = ((obj, aircraft_of(obj).owner) for obj in made)
    return [obj for obj, owner in owners if not (owner and owner.users_scene)]


def is_relied_on(made: Object) -> bool:
    """Whether a child, a constraint, a driver or the like points at it."""
    users = bpy.data.user_map(subset=[made])[made]
    scenes = (user for user in users if isinstance(user, bpy.types.Scene))
    drivers = (c.driver for s in scenes if s.animation_data for c in s.animation_data.drivers)
    targets = (t.id for driver in drivers if driver for v in driver.variables for t in v.targets)
    holders = bpy.types.Scene | bpy.types.Collection | bpy.types.Screen | bpy.types.WorkSpace
    return made in targets or not all(isinstance(user, holders) for user in users)


def add(
    collection: Collection, aircraft: Object, role: str, name: str, data: Mesh | None = None
) -> Object:
    made = bpy.data.objects.new(name, data)
    aircraft_of(made).role, aircraft_of(made).owner = role, aircraft
    collection.objects.link(made)
    return made


def add_collection(scene: Scene, name: str) -> Collection:
    """One that goes when the last object in it is removed."""
    collection = bpy.data.collections.new(name)
    collection[_MARK] = True
    scene.collection.children.link(collection)
    return collection


def remove(objects: Iterable[Object]) -> None:
    """Delete the objects, and whatever only they used."""
    for obj in objects:
        mesh, homes = obj.data, obj.users_collection
        remove_action(obj)
        bpy.data.objects.remove(obj)
        for home in homes:
            if home.get(_MARK) and not (home.objects or home.children):
                bpy.data.collections.remove(home)
        if isinstance(mesh, Mesh) and not mesh.users:
            materials = set(filter(None, mesh.materials))
            bpy.data.meshes.remove(mesh)
            bpy.data.batch_remove([material for material in materials if not material.users])
