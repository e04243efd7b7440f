"""Checksums of a mesh's weights and attributes."""

import zlib

import bpy
import numpy as np
from bpy.types import Depsgraph, Mesh

from ..evaluate.private_scene import read_array, read_weights

_KINDS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": bool}
_SELECTION = (".select", ".hide", ".uv_select", ".vs.", ".es.")

_weights: dict[int, int] = {}  # by the mesh's `session_uid`


def of_weights(mesh: Mesh) -> int:
    """A checksum of the weights. Blender gives them one by one, so it is kept until an edit.

    That takes a window: a script may edit a mesh and go on without Blender telling of it.
    """
    if bpy.app.background or mesh.session_uid not in _weights:
        entries = read_weights(mesh, range(len(mesh.vertices)))
        _weights[mesh.session_uid] = zlib.crc32(entries.tobytes())
    return _weights[mesh.session_uid]


def of_attributes(mesh: Mesh) -> int:
    """A checksum of the attributes, such as vertices, faces and UVs, but not of the selection."""
    total = 0
    for attribute in mesh.attributes:
        items = attribute.data  # type: ignore[attr-defined]
        field = items[0].bl_rna.properties[1] if len(items) else None
        if field and field.type in _KINDS and not attribute.name.startswith(_SELECTION):
            values = read_array(
                items, field.identifier, field.array_length or 1, _KINDS[field.type]
            )
            total += zlib.crc32(values.tobytes())
    return total


def notice(graph: Depsgraph) -> None:
    for update in graph.updates:
        if isinstance(update.id, Mesh) and update.id.original:
            _weights.pop(update.id.original.session_uid, None)


def forget() -> None:
    _weights.clear()
