"""The main job on the rigs that users bring most often."""

import lookalikes
import numpy as np
import pytest
from playback import gap, meshes_of, physics_rig_of, skin
from shots import floor, wall

import sinew
from sinew.addon.scene.curves import write_keys

RIGS = ["mixamo", "unreal", "game_pack", pytest.param("rigify", marks=pytest.mark.slow)]


@pytest.fixture(params=RIGS)
def armature(request, scene):
    scene.frame_end = 45
    return lookalikes.BUILDERS[request.param]()


def test_untouched_the_skin_is_the_animations(armature):
    assert gap(skin(physics_rig_of(armature)), skin(armature)) < 0.002


def test_bodies_go_to_bones_that_move_skin(armature):
    sinew.setup(armature, reflexes=False)
    meshes = meshes_of(armature)
    moving = {group.name for mesh in meshes for group in mesh.vertex_groups}
    bodies = {bone.name for bone in armature.pose.bones if bone.sinew.is_body}
    assert 10 <= len(bodies) <= 26
    assert bodies <= moving | {mesh.parent_bone for mesh in meshes}


def test_it_stops_at_a_wall_and_stays_upright(armature):
    face = skin(armature)[..., 1].min() + 0.8
    wall(face)
    points = skin(physics_rig_of(armature))
    assert face - 0.01 < points[..., 1].min() < face + 0.025
    assert points[-1, :, 2].max() > skin(armature)[-1, :, 2].max() - 0.2


@pytest.mark.slow
def test_limp_it_falls_in_one_piece(scene, armature):
    floor()
    sinew.setup(armature, reflexes=False)
    write_keys(armature, "sinew.strength", [5, 6], [1, 0])
    scene.frame_end = 90
    start, end = skin(physics_rig_of(armature), [1, 90])
    assert -0.01 < end[:, 2].min() < 0.025 and end[:, 2].mean() < 0.35
    spans = np.linalg.norm(start[:, None] - start[None], axis=-1)
    first, second = np.nonzero(spans < 0.03)
    assert gap(end[first], end[second]) < 0.15


@pytest.mark.slow
@pytest.mark.parametrize("armature", RIGS[:3], indirect=True)
def test_the_result_can_be_applied(armature):
    wall(skin(armature)[..., 1].min() + 0.8)
    rig = physics_rig_of(armature)
    sinew.apply(armature)
    assert gap(skin(armature), skin(rig)) < 0.001


@pytest.mark.slow
def test_full_rigify_with_face_and_fingers(scene):
    scene.frame_end = 24
    armature = lookalikes.rigify(full=True)
    assert gap(skin(physics_rig_of(armature)), skin(armature)) < 0.002
    wall(-0.6)
    rig = physics_rig_of(armature)
    sinew.apply(armature)
    assert gap(skin(armature), skin(rig)) < 0.01


def test_a_giant_gets_a_warning_and_falls_like_its_real_height(scene):
    scene.frame_end = 10
    armature = lookalikes.humanoid()
    armature.scale = (40,) * 3
    sinew.setup(armature, reflexes=False)
    armature.sinew.strength = 0
    assert any("Real Height" in warning.text for warning in sinew.bake(scene).warnings)
    armature.sinew.real_height = 1.8
    assert not any("Real Height" in warning.text for warning in sinew.bake(scene).warnings)
    start, end = skin(armature.sinew.physics_rig, [1, 10])[..., 2].mean(1)
    assert (start - end) / 40 == pytest.approx(9.81 / 2 * 0.3**2, rel=0.15)
