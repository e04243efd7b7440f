"""Read back what Blender shows of any rig, at any moment. Lengths are in metres, in world space."""

import bpy
import numpy as np
from shots import vertices

import sinew
from sinew.addon.scene.curves import curves_of


def frames_of(scene):
    return range(scene.frame_start, scene.frame_end + 1)


def meshes_of(armature):
    meshes = [
        item
        for item in armature.users_scene[0].objects
        if item.type == "MESH" and armature in (item.find_armature(), item.parent)
    ]
    return sorted(meshes, key=lambda item: (len(item.data.vertices), item.name))


def skin(armature, frames=None):
    """The vertices of the meshes that follow `armature`, (frames, vertices, 3)."""
    meshes = meshes_of(armature)
    hidden = [mesh for mesh in meshes if mesh.hide_viewport]
    for mesh in hidden:
        mesh.hide_viewport = False
    rows = [np.concatenate([vertices(mesh) for mesh in meshes]) for _ in _graphs(frames)]
    for mesh in hidden:
        mesh.hide_viewport = True
    return np.array(rows)


def matrices(armature, names=None, frames=None):
    """(frames, bones, 4, 4)."""
    names = names or armature.pose.bones.keys()
    posed = (armature.evaluated_get(graph) for graph in _graphs(frames))
    return np.array([[p.matrix_world @ p.pose.bones[n].matrix for n in names] for p in posed])


def joints(armature, names=None, frames=None):
    """(frames, bones, 3)."""
    return matrices(armature, names, frames)[..., :3, 3]


def gap(first, second):
    """The greatest distance between matching points."""
    return np.linalg.norm(first - second, axis=-1).max()


def keys(armature):
    curves = curves_of(armature, nla=True)
    return {(c.data_path, c.array_index): [k.co[:] for k in c.keyframe_points] for c in curves}


def physics_rig_of(armature):
    """Set up, bake, and return the physics rig."""
    sinew.setup(armature, reflexes=False)
    sinew.bake(bpy.context.scene)
    return armature.sinew.physics_rig


def _graphs(frames):
    scene = bpy.context.scene
    for frame in frames_of(scene) if frames is None else frames:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        yield bpy.context.evaluated_depsgraph_get()


def turns_between_frames(armature, names=None):
    """How far each bone turns in every half frame, in radians. A flipped key shows as a spike."""
    scene = bpy.context.scene
    axes = matrices(armature, names, np.arange(scene.frame_start, scene.frame_end, 0.5))[
        ..., :3, :3
    ]
    axes /= np.linalg.norm(axes, axis=-2, keepdims=True)
    return np.arccos(np.clip(((axes[1:] * axes[:-1]).sum((-1, -2)) - 1) / 2, -1, 1))
