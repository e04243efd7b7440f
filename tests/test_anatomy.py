"""Legs, arms and head on generated and downloaded rigs, their masses, and corrections."""

import bpy
import lookalikes
import numpy as np
import pytest
from rigging import add_armature, add_skin, carry, part
from skeletons import generated

import sinew
from sinew.addon.scene.curves import assign
from sinew.addon.scene.read.bodies import preview_skeleton, read_ragdoll


@pytest.fixture(autouse=True)
def short(scene):
    scene.frame_end = 8


def bodies_of(armature):
    sinew.setup(armature)
    return read_ragdoll(armature, preview_skeleton(bpy.context.scene, armature)).bodies


def named(bodies, limbs):
    return [[bodies.names[body] for body in (*limb.segments, limb.foot)] for limb in limbs]


def shares(bodies, limbs):
    parts = ([*limb.segments, *limb.extremity] for limb in limbs)
    return [bodies.masses[own].sum() / bodies.masses.sum() for own in parts]


def assert_true(bodies, truth):
    anatomy = bodies.anatomy
    assert named(bodies, anatomy.legs) == truth.legs
    assert named(bodies, anatomy.arms + anatomy.more_arms) == truth.arms
    assert bodies.names[anatomy.chest] == "chest"
    assert bodies.hinges.sum() == len(anatomy.limbs)
    for limb in anatomy.limbs:
        assert bodies.hinges[list(limb.segments[1:])].sum() == 1
        assert not any(bodies.names[body][:5] in ("pouch", "skirt") for body in limb.bodies)


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 60))]
)
def test_the_true_limbs_of_a_generated_rig_are_found(seed):
    armature, truth = generated(seed, clip="still" if seed % 2 else "walk")
    bodies = bodies_of(armature)
    assert_true(bodies, truth)
    assert bodies.names[bodies.anatomy.head] == "head" or not armature.children
    first = read_ragdoll(armature, preview_skeleton(bpy.context.scene, armature)).motion[0]
    assert bodies.anatomy.facing(first) @ truth.forward > 0.97


@pytest.mark.parametrize("build", ["cartoon", "dinosaur"])
def test_one_who_lies_has_the_same_limbs(build):
    armature, truth = generated(3, build, ["sword", "pouch"], clip="lie")
    assert_true(bodies_of(armature), truth)


def test_so_has_one_whose_object_is_upside_down():
    armature = lookalikes.humanoid()
    armature.rotation_euler = 2.8, 0.2, 1
    bodies = bodies_of(armature)
    assert named(bodies, bodies.anatomy.legs)[0] == ["thigh.L", "shin.L", "foot.L"]


def test_a_dinosaur_rests_with_a_level_back():
    bodies = bodies_of(generated(1, "dinosaur", [])[0])
    hips, chest = bodies.anatomy.rest.position[[0, bodies.anatomy.chest]]
    assert abs(chest[2] - hips[2]) < 0.01 * (chest[0] - hips[0])


def test_a_spider_has_eight_legs():
    parts = {"body": part(None, (0, 0.2, 0.2), (0, -0.2, 0.2), 0.12)}
    for leg, turn in enumerate(np.radians([-50, -18, 18, 50, 130, 162, 198, 230])):
        shape = (0.12, 0.2), (0.4, 0.42), (0.7, 0.2), (0.8, 0)
        joints = [(out * np.cos(turn), out * np.sin(turn), height) for out, height in shape]
        for at, parent in enumerate(("body", f"{leg}.0", f"{leg}.1")):
            parts[f"{leg}.{at}"] = part(parent, *joints[at : at + 2], 0.02)
    add_skin(armature := add_armature("Spider", parts), parts)
    anatomy = bodies_of(armature).anatomy
    assert (len(anatomy.legs), anatomy.arms) == (8, ())


def test_a_thigh_without_skin_is_a_thigh():
    parts = lookalikes.anatomy()
    for name in ("thigh.L", "thigh.R"):
        parts[name] = part("hips", parts[name].head, parts[name].tail)
    bodies = bodies_of(lookalikes.character("Gown", parts))
    assert named(bodies, bodies.anatomy.legs)[0] == ["thigh.L", "shin.L", "foot.L"]


@pytest.mark.parametrize("is_bare", [False, True])
def test_feet_that_are_children_of_the_hips_are_feet_in_a_clip_that_stands_still(is_bare):
    parts = lookalikes.anatomy()
    for name in ("foot.L", "foot.R"):
        parts[name] = part("hips", parts[name].head, parts[name].tail, 0.035)
    armature = add_armature("Loose", parts)
    if not is_bare:
        add_skin(armature, lookalikes.anatomy())
    bodies = bodies_of(armature)
    assert named(bodies, bodies.anatomy.legs)[0] == ["thigh.L", "shin.L", "foot.L"]


def test_a_bare_skeleton_has_the_masses_of_a_person_and_a_flat_sole_with_a_heel():
    bodies = bodies_of(add_armature("Bare", lookalikes.anatomy()))
    anatomy = bodies.anatomy
    assert shares(bodies, anatomy.limbs) == pytest.approx([0.161, 0.161, 0.05, 0.05])
    assert 50 < bodies.masses.sum() < 95
    foot = anatomy.rest[anatomy.legs[0].foot]
    sole = foot.apply(anatomy.legs[0].sole)
    heel = sole[sole[:, 0] < foot.position[0] - 0.04]
    assert np.ptp(heel[:, 1]) > 0.07 and np.abs(heel[:, 2]).max() < 0.003
    assert 0.2 < np.ptp(sole[:, 0]) < 0.32


@pytest.mark.parametrize("bone", ["hand.R", "slot"])
def test_what_it_holds_is_light(bone):
    parts = lookalikes.anatomy() | {"slot": part("hand.R", (-0.8, 0, 1.4), (-0.8, -0.1, 1.4))}
    armature = lookalikes.character("Armed", parts)
    before = bodies_of(armature).masses.sum()
    carry(armature, bone, "Hammer", part(None, (-0.8, 0, 1.4), (-0.8, -1.2, 1.4), 0.25))
    bodies = bodies_of(armature)
    assert bodies.masses.sum() < 1.03 * before and "slot" not in bodies.names


def winged():
    """Its wings are built like arms, and are larger."""
    parts = lookalikes.anatomy()
    for side, x in ((".L", 1), (".R", -1)):
        joints = [(x * out, 0.15, 1.5) for out in (0.2, 0.7, 1.15, 1.3)]
        for at, parent in enumerate(("chest", "wing0" + side, "wing1" + side)):
            parts[f"wing{at}{side}"] = part(parent, *joints[at : at + 2], 0.08)
    return lookalikes.character("Winged", parts)


@pytest.mark.parametrize(("bone", "mark"), [("arm", "ARM"), ("wing1", "NONE")])
def test_a_mark_corrects_the_arms_and_is_all_that_is_stored(bone, mark, tmp_path):
    armature = winged()
    bodies = bodies_of(armature)
    assert named(bodies, bodies.anatomy.arms)[0][0] == "wing0.L"
    sinew.mark(armature, bone + ".L", mark)
    marked = {own.name for own in armature.pose.bones if own.sinew.is_property_set("part")}
    assert marked == {bone + ".L", bone + ".R"}
    sinew.save_preset(armature, tmp_path / "marks.json")
    sinew.load_preset(other := winged(), tmp_path / "marks.json")
    for bodies in map(bodies_of, (armature, other)):
        assert named(bodies, bodies.anatomy.arms)[1] == ["arm.R", "forearm.R", "hand.R"]
        assert bodies.hinges[bodies.names.index("forearm.R")]


def test_marks_give_the_head_and_the_foot():
    armature = lookalikes.humanoid()
    sinew.mark(armature, "neck", "HEAD")
    sinew.mark(armature, "toe.L", "END")
    bodies = bodies_of(armature)
    assert bodies.names[bodies.anatomy.head] == "neck"
    assert named(bodies, bodies.anatomy.legs)[1] == ["thigh.R", "shin.R", "foot.R", "toe.R"]
    sinew.mark(armature, "toe.L", "AUTO")
    assert len(bodies_of(armature).anatomy.legs[1].segments) == 2


@pytest.mark.parametrize(
    ("bone", "message"), [("toe.L", "No leg can start"), ("spine", "other side")]
)
def test_a_mark_that_makes_no_limb_is_refused_and_not_kept(bone, message):
    armature = lookalikes.humanoid()
    with pytest.raises(sinew.SinewError, match=message):
        sinew.mark(armature, bone, "LEG")
    assert not any(own.sinew.is_property_set("part") for own in armature.pose.bones)


@pytest.mark.slow
def test_the_barbarian_has_the_same_limbs_in_every_clip(scene, shared_rigs):
    bpy.ops.import_scene.gltf(filepath=str(shared_rigs / "kaykit_Barbarian.glb"))
    armature = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    for clip in ("Walking_A", "Running_A", "Lie_Idle", "2H_Melee_Attack_Spin"):
        assign(armature, bpy.data.actions[clip])
        bodies = bodies_of(armature)
        legs, arms = bodies.anatomy.legs, bodies.anatomy.arms
        assert named(bodies, legs)[0] == ["upperleg.l", "lowerleg.l", "foot.l"]
        assert named(bodies, arms)[0] == ["upperarm.l", "lowerarm.l", "hand.l"]
        assert sum(shares(bodies, legs)) > 0.19 and sum(shares(bodies, arms)) < 0.17
