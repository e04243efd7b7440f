"""Blender imports a glTF rig in centimetres with bones and balls a hundred times too large."""

import bpy
import lookalikes
import numpy as np
import pytest
from sidebar import activate

import sinew


def widths(rig):
    """Of its bone shapes, in metres. The importer's ball has a radius of 1."""
    return [2 * abs(bone.custom_shape_scale_xyz.x) * rig.scale.x for bone in rig.pose.bones]


@pytest.mark.slow
def test_set_up_digs_an_imported_character_out(scene, tmp_path):
    scene.frame_end, path = 10, str(tmp_path / "figure.glb")
    lookalikes.mixamo()
    bpy.ops.export_scene.gltf(filepath=path)
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.import_scene.gltf(filepath=path)
    hero = activate(bpy.data.objects["Armature"])
    assert np.median(widths(hero)) > 1
    bpy.ops.sinew.setup()
    assert 0.02 < max(widths(hero)) < 0.06
    sinew.bake()
    for copy in (hero.sinew.physics_rig, sinew.add_pose(hero, 5)):
        assert all(bone.custom_shape for bone in copy.pose.bones) and max(widths(copy)) < 0.06


def test_shapes_that_are_drawn_as_lines_stay(scene):
    scene.frame_end = 5
    hero, ring = lookalikes.humanoid(), bpy.data.objects.new("Ring", bpy.data.meshes.new("Ring"))
    ring.data.from_pydata(9 * np.eye(3), [(0, 1), (1, 2), (2, 0)], [])
    for bone in hero.pose.bones:
        bone.custom_shape = ring
    activate(hero)
    bpy.ops.sinew.setup()
    assert {bone.custom_shape_scale_xyz[:] for bone in hero.pose.bones} == {(1, 1, 1)}
