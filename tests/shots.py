"""Small scenes for tests, and what Blender shows when they are played."""

from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

import sinew
from sinew.addon.demos import motion
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.scene import cast
from sinew.addon.scene.curves import write_keys
from sinew.addon.scene.evaluate.private_scene import read_vertices


class Played(NamedTuple):
    """In the world, one row a frame."""

    names: list
    matrices: np.ndarray  # (frames, bones, 4, 4)
    skin: np.ndarray  # (frames, vertices, 3)

    def head(self, name):
        return self.matrices[:, self.names.index(name), :3, 3]

    def axis(self, name, axis=1):
        return self.matrices[:, self.names.index(name), :3, axis]

    @property
    def heads(self):
        return self.matrices[..., :3, 3]

    def apart(self, other, *names):
        """(frames,): the furthest that any joint, or any of `names`, is from that of `other`."""
        rows = [self.names.index(name) for name in names or self.names]
        return np.linalg.norm(self.heads - other.heads, axis=-1)[:, rows].max(1)


def play(obj, skin=False):
    scene = bpy.context.scene
    names = sorted(obj.pose.bones.keys()) if obj.pose else [""]
    meshes = [o for o in scene.objects if o.type == "MESH" and obj in (o, o.parent)] if skin else []
    matrices, points = [], []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        bones = [obj.pose.bones[name].matrix for name in names] if obj.pose else [np.eye(4)]
        matrices.append(np.array(obj.matrix_world) @ np.array(bones))
        points.append(np.concatenate([np.zeros((0, 3)), *map(vertices, meshes)]))
    return Played(names, np.array(matrices), np.array(points))


def vertices(obj):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(shown.matrix_world)
    return read_vertices(shown.data) @ matrix[:3, :3].T + matrix[:3, 3]


def baked(source, skin=False):
    sinew.bake()
    return play(cast.physics_rig(source), skin)


def person(frames, action="stand", name="Mannequin", at=(0, 0, 0), **options):
    """The mannequin, set up, facing -Y. By default it stands quite still."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, frames
    armature = build_mannequin(scene, name)
    getattr(motion, action)(armature, frames, **({"sway": 0} if action == "stand" else options))
    armature.location = at
    sinew.setup(armature, reflexes=False)
    return armature


def mesh(name, points, faces, **settings):
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.data.from_pydata(np.array(points, float).tolist(), [], faces)
    bpy.context.scene.collection.objects.link(obj)
    for key, value in (settings or {"is_collider": True}).items():
        setattr(obj.sinew, key, value)
    return obj


def box(low, high, name="Box", **settings):
    """A collider, unless other settings are given. Its origin is its middle."""
    low, high = np.array(low, float), np.array(high, float)
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    obj = mesh(name, corners * (high - low) / 2, faces, **settings)
    obj.location = (low + high) / 2
    return obj


def rigid(obj, **settings):
    """Make `obj` one of the user's own rigid bodies."""
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.rigidbody.object_add()
    for name, value in settings.items():
        setattr(obj.rigid_body, name, value)
    return obj


def floor(top=0.0):
    return box((-30, -30, top - 0.5), (30, 30, top), "Floor")


def wall(y, thickness=0.5):
    """Across the way of a character that goes along -Y."""
    return box((-5, y - thickness, -1), (5, y, 4), "Wall")


def sheet(profile, half_width=3.0, name="Sheet", columns=1):
    """An open mesh that follows `profile`, a list of (y, z), across X."""
    xs = np.linspace(-half_width, half_width, columns + 1)
    points = [(x, y, z) for y, z in profile for x in xs]
    first = [row * len(xs) + column for row in range(len(profile) - 1) for column in range(columns)]
    return mesh(name, points, [(i, i + 1, i + len(xs) + 1, i + len(xs)) for i in first])


def empty(name="Empty", at=(0, 0, 0)):
    obj = bpy.data.objects.new(name, None)
    obj.location = at
    bpy.context.scene.collection.objects.link(obj)
    return obj


def key(owner, path, keys, interpolation="LINEAR"):
    write_keys(owner, path, list(keys), list(keys.values()), interpolation)


def go_limp(armature, frame):
    key(armature, "sinew.strength", {frame - 1: 1, frame: 0})


def rod(frames, length=0.5, width=0.05):
    """A keyframed anchor, and a box that hangs from it on a free joint."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, frames
    armature = bpy.data.objects.new("Rod", bpy.data.armatures.new("Rod"))
    scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    anchor, arm = (armature.data.edit_bones.new(name) for name in ("anchor", "arm"))
    anchor.head, anchor.tail = (0, 0, 2.2), (0, 0, 2)
    arm.head, arm.tail, arm.parent = (0, 0, 2), (0, 0, 2 - length), anchor
    bpy.ops.object.mode_set(mode="OBJECT")
    half = width / 2
    for name, top, bottom in (("anchor", 2.2, 2), ("arm", 2, 2 - length)):
        part = box((-half, -half, bottom), (half, half, top), name, is_collider=False)
        part.parent = armature
        part.vertex_groups.new(name=name).add(range(8), 1, "REPLACE")
        part.modifiers.new("Armature", "ARMATURE").object = armature
    sinew.setup(armature, reflexes=False)
    sinew.set_bones(armature, "anchor", mode="KEYFRAMED")
    sinew.set_bones(armature, "arm", shape="BOX", joint="FREE")
    return armature


def jerks(played):
    """(frames - 2,): the greatest change of velocity of any joint, in metres a frame²."""
    return np.linalg.norm(np.diff(played.heads, 2, axis=0), axis=-1).max(1)


def knee_bends(played):
    """(frames, 2) in degrees; backward is negative."""
    bends = []
    for side in "LR":
        hip, knee, ankle = (played.head(f"{name}.{side}") for name in ("thigh", "shin", "foot"))
        across = played.axis(f"thigh.{side}", 0)
        across = across * np.sign(across[0, 0])
        upper, lower = knee - hip, ankle - knee
        bends.append(np.arctan2((np.cross(upper, lower) * across).sum(1), (upper * lower).sum(1)))
    return np.degrees(np.stack(bends, 1))


def inventory():
    kinds = ("objects", "meshes", "armatures", "actions", "collections", "scenes")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def overlap(first, second, frame):
    """How deep the baked skin of `first` is in that of `second`."""
    bpy.context.scene.frame_set(frame)
    points, other = (obj.sinew.physics_rig.children[0] for obj in (first, second))
    faces = [polygon.vertices[:] for polygon in other.data.polygons]
    tree = BVHTree.FromPolygons(vertices(other).tolist(), faces)
    depths = [0.0]
    for point in map(Vector, vertices(points)):
        near, normal, _, distance = tree.find_nearest(point, 0.1)
        if near and (near - point).dot(normal) > 0.9 * distance:
            depths.append(distance)
    return max(depths)
