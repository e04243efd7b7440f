import bpy
import lookalikes
import pytest
from playback import gap, physics_rig_of, skin
from shots import wall

import sinew


def test_apply_needs_a_bake_and_works_from_the_simulated_copy(scene):
    scene.frame_end = 24
    armature = lookalikes.humanoid()
    assert not bpy.ops.sinew.apply.poll()
    wall(-0.6)
    rig = bpy.context.view_layer.objects.active = physics_rig_of(armature)
    assert bpy.ops.sinew.apply(mode="LAYER", tolerance=1) == {"FINISHED"}
    assert armature.animation_data.nla_tracks and gap(skin(armature), skin(rig)) < 0.0015


def test_a_setup_is_mirrored_copied_saved_and_loaded(scene, tmp_path):
    scene.frame_end = 2
    tuned, copied, loaded = (lookalikes.humanoid() for _ in range(3))
    sinew.setup(tuned, reflexes=False)
    tuned.pose.bones["arm.R"].sinew.shape = "BOX"
    objects, path = bpy.context.view_layer.objects, str(tmp_path / "preset.json")
    for armature in (tuned, copied, loaded):
        armature.select_set(False)
    objects.active = tuned
    assert not bpy.ops.sinew.copy_setup.poll()
    copied.select_set(True)
    bpy.ops.sinew.mirror(side="RIGHT")
    bpy.ops.sinew.copy_setup()
    bpy.ops.sinew.save_preset(filepath=path)
    objects.active = loaded
    with pytest.raises(RuntimeError, match="Cannot load the preset"):
        bpy.ops.sinew.load_preset(filepath=path + "x")
    bpy.ops.sinew.load_preset(filepath=path)
    assert copied.pose.bones["arm.L"].sinew.shape == loaded.pose.bones["arm.L"].sinew.shape == "BOX"
