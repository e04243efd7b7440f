"""The objects made for a character, and their place in the scene's rigid body world.

They are known by custom properties, which outlive the add-on and any renaming.
"""

from typing import Any

import bpy
from bpy.types import Object, Scene

from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.curves import remove_action

_OWNER, _ROLE, _IS_ADDED = cast.RIGID_PART, "_sinew_role", "_sinew_added"
_SUBSTEPS = 20  # in a world that is made here


class Parts:
    """Ask for each object by its role, then `finish`.

    One from an earlier time is used again, so what the user set on it or tied to it lasts.
    """

    def __init__(self, scene: Scene, source: Object) -> None:
        self.scene, self.source, self.world = scene, source, _world_of(scene)
        self._unused = {obj[_ROLE]: obj for obj in reversed(_owned(bpy.data.objects, source))}
        self.collection = collection_of(source)
        if self.collection is None:
            self.collection = bpy.data.collections.new(f"{source.name} Rigid Bodies")
            self.collection[_OWNER] = source
        if self.collection not in scene.collection.children_recursive:
            scene.collection.children.link(self.collection)

    def body(self, role: str, points: Array, triangles: Array, **initial: Any) -> Any:
        """A rigid body of this shape. Only a new one gets the `initial` settings."""
        obj = self._unused.pop(role, None)
        obj = obj or self._add(role, bpy.data.meshes.new(f"{self.source.name} {role}"))
        obj.data.clear_geometry()
        obj.data.from_pydata(points.tolist(), [], triangles.tolist())
        if _join(self.world.collection, obj):
            for name, value in initial.items():
                setattr(obj.rigid_body, name, value)
        return obj

    def constraint(self, role: str, kind: str, first: Object, second: Object) -> Any:
        obj = self._unused.pop(role, None) or self._add(role, None)
        self.world.constraints = self.world.constraints or _added("RigidBodyConstraints")
        _join(self.world.constraints, obj)
        constraint = obj.rigid_body_constraint
        constraint.type, constraint.object1, constraint.object2 = kind, first, second
        return obj

    def finish(self) -> None:
        _delete(list(self._unused.values()))

    def _add(self, role: str, mesh: Any) -> Any:
        obj: Any = bpy.data.objects.new(f"{self.source.name} {role}", mesh)
        obj[_OWNER], obj[_ROLE] = self.source, role
        obj.display_type, obj.hide_render = "WIRE", True
        self.collection.objects.link(obj)
        return obj


def collection_of(source: Object) -> Any:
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
        world: Any = scene.rigidbody_world
        if world and _is_spare(world.constraints):
            bpy.data.collections.remove(world.constraints)
        if world and _is_spare(world.collection) and not world.constraints:
            bodies, owns_world = world.collection, world.collection[_IS_ADDED] == "world"
            if owns_world:
                with bpy.context.temp_override(scene=scene):
                    bpy.ops.rigidbody.world_remove()
            bpy.data.collections.remove(bodies)


def _world_of(scene: Any) -> Any:
    if is_new := not scene.rigidbody_world:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
        cache = scene.rigidbody_world.point_cache
        cache.frame_start, cache.frame_end = scene.frame_start, scene.frame_end
        scene.rigidbody_world.substeps_per_frame = _SUBSTEPS
        scene.rigidbody_world.use_split_impulse = True
    world = scene.rigidbody_world
    if world.collection is None:
        world.collection = _added("RigidBodyWorld", "world" if is_new else "collection")
    return world


def _added(name: str, what: str = "collection") -> Any:
    collection: Any = bpy.data.collections.new(name)
    collection[_IS_ADDED] = what
    return collection


def _is_spare(collection: Any) -> bool:
    return bool(collection and _IS_ADDED in collection and not collection.all_objects)


def _join(collection: Any, obj: Any) -> bool:
    """Blender gives an object its rigid body settings as it joins the world. Says if it is new."""
    if is_new := collection not in obj.users_collection:
        collection.objects.link(obj)
    return is_new


def _owned(blocks: Any, source: Object) -> list[Any]:
    return [block for block in blocks if block.get(_OWNER) == source and not block.library]


def _delete(objects: list[Any]) -> None:
    meshes = {obj.data for obj in objects if obj.data}
    for obj in objects:
        remove_action(obj)
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
