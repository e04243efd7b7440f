"""The object, or the root bone, of a result goes where the character goes."""

import bpy
import numpy as np
import pytest
from shots import baked, empty, floor, go_limp, key, person, play
from test_hanging import add, faller, shown

import sinew


def travelling(how):
    """It walks on the spot, and `how` carries it 9 m. It falls on the way."""
    hero = person(60)
    floor()
    go_limp(hero, 10)
    way = {1: (0, 0, 0), 60: (0, -9, 0)}
    if how == "bone":
        bpy.context.view_layer.objects.active = hero
        bpy.ops.object.mode_set(mode="EDIT")
        bones = hero.data.edit_bones
        tops, master = [bone for bone in bones if not bone.parent], bones.new("master")
        master.tail, master.use_deform = (0, 0.3, 0), False
        for bone in tops:
            bone.parent = master
        bpy.ops.object.mode_set(mode="OBJECT")
        key(hero, 'pose.bones["master"].location', way)
    elif how == "parent":
        hero.parent = empty("Dolly")
        key(hero.parent, "location", way)
    else:
        key(hero, "location", way)
    return hero


def root_of(rig):
    """(frames, 3)."""
    if "master" in rig.pose.bones:
        return play(rig).head("master")
    scene = bpy.context.scene
    frames = range(1, scene.frame_end + 1)
    return np.array([scene.frame_set(f) or rig.matrix_world.translation[:] for f in frames])


@pytest.mark.parametrize(
    "how",
    [
        pytest.param("object", marks=pytest.mark.slow),
        pytest.param("bone", marks=pytest.mark.slow),
        pytest.param("parent", marks=pytest.mark.slow),
    ],
)
def test_the_root_goes_with_the_character(scene, how):
    hero = travelling(how)
    lamp = add("Lamp", bpy.data.lights.new("", "POINT"))
    lamp.parent = hero
    animated = root_of(hero)
    sinew.bake()
    rig = hero.sinew.physics_rig
    result, root = play(rig), root_of(rig)
    assert root[:9] == pytest.approx(animated[:9], abs=1e-5)
    assert np.linalg.norm((root - result.head("hips"))[:, :2], axis=1).max() < 0.5
    assert root[-1, 1] > -6 and np.abs(root[:, 2]).max() < 0.06
    if how != "bone":
        assert play(shown(lamp)).head("") == pytest.approx(root, abs=1e-5)
    sinew.apply(hero)
    assert root_of(hero) == pytest.approx(root, abs=1e-3)
    assert play(hero).apart(result, "hips", "head", "foot.L", "hand.R").max() < 1e-3
    sinew.bake()
    assert play(hero.sinew.physics_rig).apart(result).max() < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize(("layer", "tolerance"), [(True, 0), (False, 10)])
def test_a_root_on_a_path_is_applied_where_the_character_is(scene, layer, tolerance):
    hero = person(50, "walk", in_place=True)
    floor()
    bpy.ops.curve.primitive_bezier_circle_add(radius=3)
    path = hero.constraints.new("FOLLOW_PATH")
    path.target, path.use_curve_follow, path.use_fixed_location = bpy.context.object, True, True
    key(hero, path.path_from_id("offset_factor"), {1: 0, 50: 0.25})
    go_limp(hero, 8)
    result = baked(hero)
    sinew.apply(hero, layer, tolerance)
    assert play(hero).apart(result).max() < 0.001 + tolerance / 1000
    assert np.linalg.norm((root_of(hero) - result.head("hips"))[:, :2], axis=1).max() < 0.5


def test_a_root_that_stands_still_stays(scene):
    hero = faller("walk")
    sinew.bake()
    assert not root_of(hero.sinew.physics_rig).any()
