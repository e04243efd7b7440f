"""The objects made for a character, and their place in the scene's rigid body world.

They are known by custom properties, which outlive the add-on and any renaming.
"""

from collections.abc import Iterable
from typing import Literal
from typing import cast as as_type

import bpy
from bpy.types import Collection, Mesh, Object, RigidBodyWorld, Scene

from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.curves import remove_action
from ..scene.typed import present
from ..scene.write.armature_copy import Block

_OWNER, _ROLE, _IS_ADDED = cast.RIGID_PART, "_sinew_role", "_sinew_added"
# In a world that is made here. With fewer, toes dip into the floor; with more, feet hop off it.
_SUBSTEPS = 30


class Parts:
    """Ask for each object by its role, then `finish`.

    One from an earlier time is used again, so what the user set on it or tied to it lasts.
    """

    def __init__(self, scene: Scene, source: Object) -> None:
        self.scene, self.source, self.world = scene, source, _world_of(scene)
        self._unused = {obj[_ROLE]: obj for obj in reversed(_owned(bpy.data.objects, source))}
        name = f"{source.name} Rigid Bodies"
        self.collection = collection_of(source) or bpy.data.collections.new(name)
        self.collection[_OWNER] = source
        if self.collection not in scene.collection.children_recursive:
            scene.collection.children.link(self.collection)

    def body(self, role: str, points: Array, triangles: Array, **initial: object) -> Object:
        """A rigid body of this shape. Only a new one gets the `initial` settings."""
        obj = self._unused.pop(role, None)
        obj = obj or self._add(role, bpy.data.meshes.new(f"{self.source.name} {role}"))
        mesh = as_type(Mesh, obj.data)
        mesh.clear_geometry()
        mesh.from_pydata(points.tolist(), [], triangles.tolist())
        if _join(present(self.world.collection), obj):
            for name, value in initial.items():
                setattr(obj.rigid_body, name, value)
        return obj

    def constraint(
        self, role: str, kind: Literal["GENERIC", "POINT"], first: Object, second: Object
    ) -> Object:
        obj = self._unused.pop(role, None) or self._add(role, None)
        self.world.constraints = self.world.constraints or _added("RigidBodyConstraints")
        _join(self.world.constraints, obj)
        constraint = present(obj.rigid_body_constraint)
        constraint.type, constraint.object1, constraint.object2 = kind, first, second
        return obj

    def finish(self) -> None:
        _delete(list(self._unused.values()))

    def _add(self, role: str, mesh: Mesh | None) -> Object:
        obj = bpy.data.objects.new(f"{self.source.name} {role}", mesh)
        obj[_OWNER], obj[_ROLE] = self.source, role
        obj.display_type, obj.hide_render = "WIRE", True
        self.collection.objects.link(obj)
        return obj


def collection_of(source: Object) -> Collection | None:
    return next(iter(_owned(bpy.data.collections, source)), None)


def has_rigid_bodies(source: Object) -> bool:
    return collection_of(source) is not None


def remove_parts(source: Object) -> None:
    """Also removes a world that was made for them, unless the user has put something in it."""
    _delete(_owned(bpy.data.objects, source))
    for collection in _owned(bpy.data.collections, source):
        if collection.objects or collection.children:
            del collection[_OWNER]
        else:
            bpy.data.collections.remove(collection)
    for scene in source.users_scene:
        world = scene.rigidbody_world
        if world and _is_spare(world.constraints):
            bpy.data.collections.remove(present(world.constraints))
        if world and _is_spare(world.collection) and not world.constraints:
            bodies = present(world.collection)
            if bodies[_IS_ADDED] == "world":
                with bpy.context.temp_override(scene=scene):
                    bpy.ops.rigidbody.world_remove()
            bpy.data.collections.remove(bodies)


def _world_of(scene: Scene) -> RigidBodyWorld:
    if is_new := not scene.rigidbody_world:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
    world = present(scene.rigidbody_world)
    if is_new:
        cache = world.point_cache
        cache.frame_start, cache.frame_end = scene.frame_start, scene.frame_end
        world.substeps_per_frame, world.use_split_impulse = _SUBSTEPS, True
    if world.collection is None:
        world.collection = _added("RigidBodyWorld", "world" if is_new else "collection")
    return world


def _added(name: str, what: str = "collection") -> Collection:
    collection = bpy.data.collections.new(name)
    collection[_IS_ADDED] = what
    return collection


def _is_spare(collection: Collection | None) -> bool:
    return bool(collection and collection.get(_IS_ADDED) and not collection.all_objects)


def _join(collection: Collection, obj: Object) -> bool:
    """Blender gives an object its rigid body settings as it joins the world. Says if it is new."""
    if is_new := collection not in obj.users_collection:
        collection.objects.link(obj)
    return is_new


def _owned(blocks: Iterable[Block], source: Object) -> list[Block]:
    return [block for block in blocks if block.get(_OWNER) == source and not block.library]


def _delete(objects: list[Object]) -> None:
    meshes = {obj.data for obj in objects if obj.data}
    for obj in objects:
        remove_action(obj)
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
