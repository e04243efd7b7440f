"""What the command line adds for the characters to hit."""

from itertools import product
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .. import api, settings
from ..errors import SinewError
from ..files import SCENERY
from ..files.reading import add_scenery

_FLOOR_REACH = 200  # in sizes of the character


def add_collider(scene: Any, name: str) -> None:
    """Make a collider of the object or collection `name`, or of the meshes in that file."""
    groups = scene.collection.children_recursive
    found = [item for item in (*scene.objects, *groups) if item.name == name][:1]
    if not found and Path(name).suffix.lower() not in SCENERY:
        meshes = ", ".join([f'"{item.name}"' for item in scene.objects if item.type == "MESH"][:20])
        raise SinewError(f'it has no object or collection "{name}". Its meshes: {meshes or "none"}')
    for item in found or add_scenery(Path(name)):
        settings.of(item).is_collider = True


def add_hold(scene: Any, armature: Any, words: list[str]) -> None:
    """`words` are those after --hold."""
    try:
        bone, name, first, *more = words
        last, length = int(more[0]) if more else None, float(" ".join(more[1:]) or 0)
        start = int(first)
    except ValueError:
        usage = "Write --hold BONE OBJECT FIRST [LAST [ROPE]]"
        raise SinewError(f'"{" ".join(words)}" is no hold. {usage}') from None
    if name not in scene.objects:
        raise SinewError(f'it has no object "{name}" to hold')
    if not armature:
        raise SinewError(f'it has no one character to hold "{name}". Name one with --armature')
    api.add_hold(armature, bone, scene.objects[name], start, last, length=length)


def add_floor(scene: Any, height: float, armature: Any) -> None:
    """A slab with its top at `height`, reaching far beyond the character on every side."""
    joints = [armature.matrix_world @ bone.head for bone in armature.pose.bones] if armature else []
    points = np.array(joints or [(0, 0, 0)])
    size = float(np.ptp(points, axis=0).max()) or 1.0
    across = (-_FLOOR_REACH * size, _FLOOR_REACH * size)
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata(list(product(across, across, (-size, 0))), [], faces)
    floor = bpy.data.objects.new("Floor", mesh)
    floor.location = (*points.mean(0)[:2], height)
    scene.collection.objects.link(floor)
    settings.of(floor).is_collider = True
