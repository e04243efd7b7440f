"""Add Pose: a figure that the user poses, and that later bakes pass through."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from shots import baked, floor, go_limp, inventory, person, play, vertices

import sinew
from sinew.addon.scene import cast
from sinew.addon.scene.check import fingerprints

pytestmark = pytest.mark.usefixtures("scene")


def turn(figure, name, angle, axis):
    """About the bone's head, and an axis of the world."""
    bone = figure.pose.bones[name]
    pivot = Matrix.Translation(bone.head)
    bone.matrix = pivot @ Matrix.Rotation(angle, 4, axis) @ pivot.inverted() @ bone.matrix


def waving(frames=30, at=15):
    hero = person(frames)
    before = baked(hero)
    figure = sinew.add_pose(hero, at)
    figure.sinew.pose.lead_in = 0.3
    turn(figure, "upper_arm.L", -0.8, "Y")
    return hero, figure, before


def fallen(frames=70):
    hero = person(frames)
    floor()
    go_limp(hero, 2)
    sinew.add_hit(hero, "chest", 2, (0, -1, 0), 6)
    return hero, baked(hero)


def apart(ours, theirs):
    return np.linalg.norm(ours - theirs, axis=-1).max(-1)


@pytest.mark.parametrize("time_scale", [1, pytest.param(0.5, marks=pytest.mark.slow)])
def test_a_bake_passes_through_the_pose_and_goes_back(scene, solver, time_scale):
    scene.sinew.time_scale = time_scale
    hero, figure, before = waving(50, 22)
    wanted, after = play(figure).heads[21], baked(hero).heads
    assert apart(wanted, before.heads[21]) > 0.3 and apart(after[21], wanted) < 0.002
    assert apart(after, before.heads)[: 22 - round(9 / time_scale)].max() < 1e-5
    assert apart(after[-1], before.heads[-1]) < 0.002
    assert apart(after[1:], after[:-1]).max() < 0.1


@pytest.mark.slow
def test_a_figure_that_is_left_alone_changes_nothing():
    hero, before = fallen(40)
    figure = sinew.add_pose(hero, 20)
    assert apart(play(figure).heads[0], before.heads[19]) < 1e-4
    assert apart(baked(hero).heads, before.heads).max() < 1e-5


@pytest.mark.slow
def test_a_dragged_hand_takes_the_body_along_and_the_bake_ends_there():
    hero, before = fallen()
    figure = sinew.add_pose(hero, 70)
    lying = play(figure)
    goal = lying.head("hand.L")[0] + (0, -0.8, 0.3)
    sinew.drag_pose(figure, "hand.L", goal)
    hauled = play(figure)
    assert np.linalg.norm(hauled.head("hand.L")[0] - goal) < 0.12
    assert (hauled.head("hips") - lying.head("hips"))[0, 1] < -0.2
    sinew.drag_pose(figure, "hand.R", hauled.head("hand.R")[0] - (0, 0, 0.5))
    assert vertices(cast.copies(figure)[0])[:, 2].min() > -0.01
    after = baked(hero).heads
    assert apart(after[-1], play(figure).heads[0]) < 0.005
    assert apart(after, before.heads)[:45].max() < 1e-5


@pytest.mark.slow
def test_a_limb_that_is_posed_into_the_floor_stays_out_of_it():
    hero, _ = fallen()
    figure = sinew.add_pose(hero, 70)
    turn(figure, "thigh.L", -0.6, "X")
    assert play(figure).head("foot.L")[0, 2] < -0.2
    assert any("stops short" in warning.text for warning in sinew.bake().warnings)
    assert play(hero.sinew.physics_rig).heads[-1, 1:, 2].min() > -0.01


def test_posing_puts_the_result_out_of_date(scene):
    _, figure, _ = waving()
    seen = {fingerprints.of_shot(scene)}
    turn(figure, "head", 0.2, "Z")
    seen.add(fingerprints.of_shot(scene))
    figure.sinew.pose.frame += 1
    assert len(seen | {fingerprints.of_shot(scene)}) == 3


@pytest.mark.slow
def test_a_take_brings_its_pose_back_and_puts_a_newer_one_aside(scene):
    hero, figure, _ = waving()
    kept = baked(hero).heads
    sinew.keep_take(hero, "Wave")
    with bpy.context.temp_override(object=figure):
        bpy.ops.sinew.remove_pose()
    newer = sinew.add_pose(hero, 25)
    turn(newer, "head", 0.5, "Z")
    assert sinew.restore_take(hero, "Wave") == []
    assert not any(obj.visible_get() for obj in (newer, *cast.copies(newer)))
    assert cast.copies(cast.figures(scene)[0])
    assert apart(baked(hero).heads, kept).max() < 1e-4


def test_clear_leaves_nothing_of_it():
    hero = person(10)
    before = inventory()
    sinew.bake()
    sinew.add_pose(hero, 5)
    assert not sinew.bake().warnings
    sinew.clear(hero)
    assert inventory() == before and not bpy.data.node_groups


def test_bad_input_is_refused():
    hero = person(10)
    with pytest.raises(sinew.SinewError, match="Bake first"):
        sinew.add_pose(hero, 5)
    sinew.bake()
    figure = sinew.add_pose(hero, 5)
    for frame, words in ((5, "already"), (11, "baked frame"), (1, "after the first")):
        with pytest.raises(sinew.SinewError, match=words):
            sinew.add_pose(hero, frame)
    with pytest.raises(sinew.SinewError, match="no bone"):
        sinew.drag_pose(figure, "paw", (0, 0, 1))
    with pytest.raises(sinew.SinewError, match="no figure"):
        sinew.drag_pose(hero, "hand.L", (0, 0, 1))
