"""The copies that a result is made of: making them, pointing them at each other, deleting them."""

from collections.abc import Collection, Mapping
from itertools import chain

import bpy
from bpy.types import ID, Camera, Object

from .. import cast
from ..curves import remove_action
from ..read.hanging import blocks_of, targets_of
from .armature_copy import local_copy

_OWN = "_sinew_own"  # on the data of a copy that does not share its original's

Made = dict[Object, Object]  # the copy of each original


def unlinked_copy(obj: Object) -> Object:
    """A copy of `obj` that is in no scene and has no settings."""
    copy = local_copy(obj)
    for collection in copy.users_collection:  # Blender adds the copy of a rigid body to its world
        collection.objects.unlink(copy)
    copy.use_fake_user = False
    copy.property_unset("sinew")
    return copy


def has_own_data(copy: Object) -> bool:
    return bool(copy.data and copy.data.get(_OWN))


def give_own_data(copy: Object) -> dict[ID, ID]:
    """Give `copy` its own data. Returns the new data and shape keys, by the old."""
    assert copy.data
    shared, data = blocks_of(copy)[1:], local_copy(copy.data)
    data.use_fake_user, data[_OWN] = False, True
    copy.data = data
    return dict(zip(shared, blocks_of(copy)[1:], strict=True))


def retarget(copy: Object, made: Mapping[Object, Object]) -> None:
    """Point the parent, modifiers and constraints of `copy` at the copies of their targets."""
    if copy.parent and copy.parent in made:
        kept = copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse.copy()
        copy.parent = made[copy.parent]
        copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = kept
    ties = (each for bone in copy.pose.bones for each in bone.constraints) if copy.pose else ()
    for holder, name in [*cast.links(copy), *chain.from_iterable(map(cast.links_of, ties))]:
        if getattr(holder, name) in made:
            setattr(holder, name, made[getattr(holder, name)])
    if isinstance(copy.data, Camera) and has_own_data(copy) and (dof := copy.data.dof):
        dof.focus_object = dof.focus_object and made.get(dof.focus_object, dof.focus_object)


def duplicate_result(rig: Object) -> Made:
    """A copy of a physics rig and of all that follows it, with no settings and in no scene."""
    made = {obj: unlinked_copy(obj) for obj in (rig, *cast.copies(rig))}
    twins: dict[ID, ID] = dict(made.items())
    for copy in filter(has_own_data, made.values()):
        twins |= give_own_data(copy)
    for copy in made.values():
        retarget(copy, made)
        for block in blocks_of(copy) if has_own_data(copy) else [copy]:
            for _, target in targets_of(block):
                if target.id in twins:
                    target.id = twins[target.id]
    return made


def delete_copies(copies: Collection[Object]) -> None:
    """Delete `copies`, with the data and the actions that only they use."""
    own = {obj.data for obj in copies if obj.data and (obj.pose or has_own_data(obj))}
    for obj in copies:
        if cast.is_physics_rig(obj):
            remove_action(obj)
    bpy.data.batch_remove(list(copies))
    unused = [data for data in own if not data.users]
    for data in unused:
        if isinstance(data, bpy.types.Armature):
            remove_action(data)
    bpy.data.batch_remove(unused)
