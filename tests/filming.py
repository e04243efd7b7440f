"""What Blender shows of a character, frame by frame."""

import bpy
import numpy as np


def film(scene, armature, frames):
    """The skin's vertices and the bones' matrices, in the world, on frames 1 to `frames`."""
    (skin,) = armature.children
    skins, bones = [], {bone.name: [] for bone in armature.pose.bones}
    for frame in range(1, frames + 1):
        scene.frame_set(frame)
        mesh = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        points = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.vertices.foreach_get("co", points.ravel())
        world = np.array(skin.matrix_world)
        skins.append(points @ world[:3, :3].T + world[:3, 3])
        for bone in armature.pose.bones:
            bones[bone.name].append(np.array(armature.matrix_world @ bone.matrix))
    return np.array(skins), {name: np.array(matrices) for name, matrices in bones.items()}
