"""Editing bones as the sidebar and the handles do."""

import math

import bpy
import numpy as np
import pytest
from shots import box, person
from sidebar import activate, in_view, sidebar

from sinew.addon import demos
from sinew.addon.scene import cast
from sinew.addon.scene.curves import curves_of
from sinew.addon.workspace import editing, figures, handles, selection, state
from sinew.operators.world import DEMOS

ops = bpy.ops.sinew


@pytest.fixture
def hero(scene):
    state.current().use_mirror, state.current().handles = False, "LIMITS"
    return person(12, "run")


def own(hero, bone):
    return hero.pose.bones[bone].sinew


def type_in(hero, bone, **values):
    """As a field of the sidebar does."""
    with bpy.context.temp_override(**{editing.EDITED_BONE: hero.pose.bones[bone]}):
        for name, value in values.items():
            setattr(own(hero, bone), name, value)


def weakened(hero):
    return {bone.name for bone in hero.pose.bones if bone.sinew.strength < 1}


def test_a_field_edits_the_selection_and_a_script_one_bone(hero):
    activate(hero, "forearm.L", "head")
    own(hero, "forearm.L").strength = 0.5
    assert weakened(hero) == {"forearm.L"}
    type_in(hero, "forearm.L", strength=0.25)
    assert weakened(hero) == {"forearm.L", "head"}
    state.current().use_mirror = True
    type_in(hero, "forearm.L", strength=0.75)
    assert weakened(hero) == {"forearm.L", "forearm.R", "head"}


def test_a_mirrored_limit_is_the_mirror_image_and_nothing_else_is_copied(scene, hero):
    activate(hero, "thigh.L")
    state.current().use_mirror = True
    own(hero, "thigh.R").mass = 3
    type_in(hero, "thigh.L", side_max=0.2)
    hero.data.pose_position = "REST"
    tips = []
    for bone, setting in (("thigh.L", "side_max"), ("thigh.R", "side_min")):
        activate(hero, bone)
        sidebar()
        tips += [h.position for h in handles.of_active_bone(bpy.context) if h.setting == setting]
    hips = np.array(hero.matrix_world.translation)
    assert (tips[0] - hips) * (-1, 1, 1) == pytest.approx(tips[1] - hips, abs=2e-3)
    assert own(hero, "thigh.R").mass == 3


def test_bodies_are_removed_and_added(scene, hero):
    activate(hero, "forearm.L")
    ops.remove_body()
    assert figures.fitted(scene, hero).bodies["hand.L"].parent == "upper_arm.L"
    ops.add_body()
    assert figures.fitted(scene, hero).bodies["hand.L"].parent == "forearm.L"


def test_a_limb_is_selected_and_made_the_only_one_to_swing(hero):
    activate(hero, "forearm.R")
    ops.select_limb()
    arm = {"upper_arm.R", "forearm.R", "hand.R"}
    assert {bone.name for bone in selection.selected_bones(hero)} == arm
    ops.only_these()
    assert {b.name for b in hero.pose.bones if b.sinew.is_body and b.sinew.mode == "MOTOR"} == arm


@pytest.mark.parametrize(("setting", "late"), [("strength", 0.25), ("mode", "PINNED")])
def test_the_key_button_sets_keys_that_play_and_removes_them(scene, hero, setting, late):
    activate(hero, "head", "neck")
    count, early = len(curves_of(hero)), getattr(own(hero, "head"), setting)
    ops.key_bones(setting=setting)
    scene.frame_set(10)
    scene.tool_settings.use_keyframe_insert_auto = True
    type_in(hero, "head", **{setting: late})
    for frame, value in ((1, early), (10, late)):
        scene.frame_set(frame)
        assert getattr(own(hero, "neck"), setting) == value
    for frame in (1, 10):
        scene.frame_set(frame)
        ops.key_bones(setting=setting)
    assert len(curves_of(hero)) == count
    with pytest.raises(RuntimeError, match="cannot be keyed"):
        ops.key_bones(setting="mass")


def test_a_hinge_flips_and_fits_the_clip(scene, hero):
    activate(hero, "shin.L")
    knee = own(hero, "shin.L")
    low, high = knee.bend_min, knee.bend_max
    ops.flip_hinge()
    assert (knee.bend_min, knee.bend_max) == (-high, -low)
    ops.fit_limits()
    bends = []
    for frame in range(1, 13):
        scene.frame_set(frame)
        bends.append(hero.pose.bones["shin.L"].matrix_basis.to_quaternion().angle)
    assert knee.bend_max == pytest.approx(max(bends) + math.radians(5), abs=0.02)
    activate(hero, "hips")
    with pytest.raises(RuntimeError, match="has a joint"):
        ops.fit_limits()


@pytest.mark.parametrize(("kind", "count"), [("LIMITS", 6), ("JOINT", 4), ("SHAPE", 1)])
def test_a_handle_stays_where_it_is_dragged_to(hero, kind, count):
    activate(hero, "upper_arm.L")
    state.current().handles = kind
    sidebar()
    assert len(handles.of_active_bone(bpy.context)) == count
    for index in range(count):
        held = handles.of_active_bone(bpy.context)[index]
        amount = held.amount + 0.2
        goal = held.rail(np.array([amount]))[0] if held.rail else held.position + 0.03
        value = held.value(held.slide(held.amount, lambda p: p, goal) if held.rail else goal)
        setattr(own(hero, "upper_arm.L"), held.setting, value)
        assert np.linalg.norm(goal - held.position) > 0.01
        assert handles.of_active_bone(bpy.context)[index].position == pytest.approx(goal, abs=2e-3)


def test_a_hit_is_added_on_the_frame_and_removed(scene, hero):
    activate(hero, "head")
    scene.frame_set(4)
    with in_view("WINDOW"):
        ops.add_hit()
    (arrow,) = cast.hits(scene)
    assert (arrow.sinew.hit.bone, arrow.sinew.hit.frame) == ("head", 4)
    with bpy.context.temp_override(object=arrow):
        ops.remove_hit()
    assert cast.hits(scene) == []


def test_colliders_are_marked_and_a_floor_is_added(scene):
    crate = activate(box((0, 0, 0), (1, 1, 1), is_collider=False))
    ops.mark_colliders()
    ops.add_floor()
    assert set(cast.colliders(scene)) == {crate, scene.objects["Floor"]}


def test_clear_works_from_the_baked_skin(scene, hero):
    before = set(scene.objects)
    ops.bake()
    activate(cast.copies(cast.physics_rig(hero))[0])
    ops.clear()
    assert set(scene.objects) == before and bpy.context.object == hero


def test_the_menu_has_every_demo():
    assert tuple(name for name, _, _ in DEMOS) == demos.NAMES
