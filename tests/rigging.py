"""Builds armatures and skins from a table of parts, and keys their bones in the world's axes."""

import math
from dataclasses import dataclass

import bpy
from mathutils import Matrix, Vector

from sinew.addon.scene.curves import write_keys

STRIDE_SECONDS = 1.0


@dataclass(frozen=True)
class Part:
    """A bone in world space. `radius` is that of its skin; at 0 it has none."""

    parent: str | None
    head: Vector
    tail: Vector
    radius: float = 0.0


def part(parent, head, tail, radius=0.0):
    return Part(parent, Vector(head), Vector(tail), radius)


def add_armature(name, parts, tail=None, place=None):
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(armature)
    armature.matrix_world = place or Matrix.Identity(4)
    to_local = armature.matrix_world.inverted()
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, bone in parts.items():
        made = armature.data.edit_bones.new(bone_name)
        made.head = to_local @ bone.head
        made.tail = to_local @ (tail(bone) if tail else bone.tail)
        if bone.parent:
            made.parent = armature.data.edit_bones[bone.parent]
            made.use_connect = not tail and (made.head - made.parent.tail).length < 1e-6
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _tube(bone, first=0, sides=8):
    """Vertices in five rings, and faces numbered from `first`, of a closed tube round `bone`."""
    turn = (bone.tail - bone.head).to_track_quat("Z", "Y")
    angles = [math.tau * side / sides for side in range(sides)]
    ring = [turn @ Vector((math.cos(a), math.sin(a), 0)) * bone.radius for a in angles]
    profile = ((0, 0.8), (0.2, 1), (0.5, 1), (0.8, 1), (1, 0.8))
    points = [bone.head.lerp(bone.tail, t) + out * girth for t, girth in profile for out in ring]
    faces = [range(sides - 1, -1, -1), range(4 * sides, 5 * sides)]
    for here in range(4 * sides):
        beside = here - here % sides + (here + 1) % sides
        faces.append((here, beside, beside + sides, here + sides))
    return points, [[first + corner for corner in face] for face in faces]


def _mesh(name, points, faces):
    made = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    made.data.from_pydata(points, [], faces)
    bpy.context.scene.collection.objects.link(made)
    return made


def add_skin(armature, parts):
    """A tube for each part, whose first ring is shared with the part before it."""
    to_local = armature.matrix_world.inverted()
    skinned = {name: bone for name, bone in parts.items() if bone.radius}
    points, faces, starts = [], [], {}
    for name, bone in skinned.items():
        starts[name] = len(points)
        new_points, new_faces = _tube(bone, len(points))
        points += [to_local @ point for point in new_points]
        faces += new_faces
    skin = _mesh(f"{armature.name} Skin", points, faces)
    groups = {name: skin.vertex_groups.new(name=name) for name in skinned}
    for name, start in starts.items():
        groups[name].add(range(start, start + 40), 1, "REPLACE")
        if skinned[name].parent in groups:
            groups[name].add(range(start, start + 8), 0.6, "REPLACE")
            groups[skinned[name].parent].add(range(start, start + 8), 0.4, "REPLACE")
    skin.parent = armature
    skin.modifiers.new("Armature", "ARMATURE").object = armature


def carry(armature, bone_name, name, shape):
    item = _mesh(name, *_tube(shape))
    item.parent, item.parent_type, item.parent_bone = armature, "BONE", bone_name
    bone = armature.data.bones[bone_name]
    at_tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    item.matrix_parent_inverse = at_tail.inverted()


def timing():
    scene = bpy.context.scene
    frames = list(range(scene.frame_start, scene.frame_end + 1))
    per_stride = STRIDE_SECONDS * scene.render.fps / scene.render.fps_base
    return frames, [math.tau * (frame - frames[0]) / per_stride for frame in frames]


def _rest(armature, name):
    return (armature.matrix_world @ armature.data.bones[name].matrix_local).to_3x3()


def key_turn(armature, name, turns):
    """Key turns that are given about the world's axes in the rest pose."""
    rest, bone = _rest(armature, name).to_quaternion(), armature.pose.bones[name]
    bone.rotation_mode = "QUATERNION"
    local = [rest.inverted() @ turn @ rest for turn in turns]
    write_keys(armature, bone.path_from_id("rotation_quaternion"), timing()[0], local, group=name)


def key_shift(armature, name, shifts):
    to_local = _rest(armature, name).inverted()
    local = [to_local @ Vector(shift) for shift in shifts]
    path = armature.pose.bones[name].path_from_id("location")
    write_keys(armature, path, timing()[0], local, group=name)
