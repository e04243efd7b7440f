"""Digests of one modifier, constraint or mesh alone, which tell whether the user has edited it."""

from collections.abc import Iterable

import bpy
from bpy.types import ID, Mesh, Object

from ...progress import finish
from ..evaluate.private_scene import read_array
from . import meshes
from .digest import Digest, animated_on


def of_values(
    struct: Object | bpy.types.Modifier | bpy.types.Constraint, names: Iterable[str] = ()
) -> str:
    """A digest of all the settings of `struct`, or of `names`.

    What they point at does not count.
    """
    digest, owner = Digest(follows=False), struct.id_data
    assert isinstance(owner, Object)
    prefix = "" if struct == owner else f"{struct.path_from_id()}."
    digest.read_part(struct, prefix, animated_on(owner), names)
    return finish(digest.finish(()))


def of_data(obj: Object) -> str:
    """A digest of all that a user can edit in the object's data, except for its materials."""
    digest, data = Digest(follows=False), obj.data
    if isinstance(data, Mesh):
        digest.values += [meshes.of_attributes(data), meshes.of_weights(data)]
        blocks = data.shape_keys.key_blocks if data.shape_keys else ()
        digest.values += [read_array(block.points, "co", 3).tobytes() for block in blocks]
    elif isinstance(data, bpy.types.Camera | bpy.types.Light):
        digest.read(data, "", animated_on(data) | {*ID.bl_rna.properties.keys()})
    else:
        digest.read_data(data)
    return finish(digest.finish(()))
