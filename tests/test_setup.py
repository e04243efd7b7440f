"""Set Up: bodies, shapes, masses and joints, with no help from names or tails."""

from functools import partial

import bpy
import lookalikes
import numpy as np
import pytest
import shots

import sinew
from sinew.addon.demos import motion
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.scene.read.bodies import preview_skeleton, read_ragdoll


def bodies_of(armature):
    return read_ragdoll(armature, preview_skeleton(bpy.context.scene, armature)).bodies


def hinges_of(armature):
    bones = armature.pose.bones
    return {bone.name for bone in bones if bone.sinew.is_body and bone.sinew.joint == "HINGE"}


def test_knees_and_elbows_are_found_without_names_or_tails(scene):
    armature = build_mannequin(scene)
    random, names = np.random.default_rng(1), {}
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in armature.data.edit_bones:
        bone.use_connect = False
    for bone in armature.data.edit_bones:
        bone.tail = np.array(bone.head) + random.normal(0, 0.1, 3)
    bpy.ops.object.mode_set(mode="OBJECT")
    for index, bone in enumerate(list(armature.data.bones)):
        names[f"bone {index}"], bone.name = bone.name, f"bone {index}"
    sinew.setup(armature, reflexes=False)
    found = {names[name] for name in hinges_of(armature)}
    assert found == {"shin.L", "shin.R", "forearm.L", "forearm.R"}


@pytest.mark.parametrize(
    ("bone", "end", "way"), [("shin.L", "foot.L", 1), ("forearm.L", "hand.L", -1)]
)
def test_a_hinge_bends_one_way_only(scene, bone, end, way):
    """Struck from the front and from behind, in a clip that never shows which way it bends."""
    scene.frame_end, scene.use_gravity, travels = 12, False, []
    armature = build_mannequin(scene)
    sinew.setup(armature, reflexes=False)
    others = [other.name for other in armature.pose.bones if other.name != bone]
    sinew.set_bones(armature, others, mode="KEYFRAMED")
    sinew.set_bones(armature, [bone, end, "toe.L"], mode="MOTOR")
    sinew.set_bones(armature, bone, strength=0)
    for direction in (way, -way):
        hit = sinew.add_hit(armature, end, 2, (0, direction, 0), speed=5)
        travels.append(np.ptp(shots.baked(armature).head(end)[:, 1]))
        bpy.data.objects.remove(hit)
    assert travels[0] > 0.15
    assert travels[1] < travels[0] / 2


def test_masses_are_human_and_fall_toward_the_ends(scene):
    armature = shots.person(2)
    bodies = bodies_of(armature)
    assert 50 < bodies.masses.sum() < 100
    assert (bodies.masses[1:] <= bodies.masses[bodies.parents[1:]] + 1e-9).all()
    armature.sinew.mass = 40
    sinew.set_bones(armature, "head", mass=7)
    bodies = bodies_of(armature)
    assert bodies.masses.sum() == pytest.approx(40)
    assert bodies.masses[bodies.names.index("head")] == 7


@pytest.mark.parametrize("shape", ["HULL", "CAPSULE", "BOX", "SPHERE"])
def test_every_shape_stops_at_a_wall(scene, shape):
    armature = shots.person(45, "walk")
    sinew.set_bones(armature, armature.pose.bones.keys(), shape=shape)
    shots.wall(-0.9)
    assert -0.96 < shots.baked(armature, skin=True).skin[..., 1].min() < -0.75


def test_setting_up_again_keeps_edits_and_refits_the_rest(scene):
    armature = shots.person(2)
    bones = armature.pose.bones
    sinew.set_bones(armature, "hand.L", is_body=False)
    sinew.set_bones(armature, "shin.L", bend_max=0.5, shape="BOX")
    fitted = bones["shin.R"].sinew.bend_max
    motion.run(armature, 2)
    sinew.setup(armature, reflexes=False)
    assert not bones["hand.L"].sinew.is_body
    assert (bones["shin.L"].sinew.bend_max, bones["shin.L"].sinew.shape) == (0.5, "BOX")
    assert bones["shin.R"].sinew.bend_max == pytest.approx(fitted, abs=0.05)
    assert "hand.L" not in bodies_of(armature).names


def test_a_bone_without_a_body_rides_on_its_limb(scene):
    armature = shots.person(15)
    sinew.set_bones(armature, "hand.L", is_body=False)
    sinew.add_hit(armature, "forearm.L", 2)
    result = shots.baked(armature)
    forearm, hand = (result.matrices[:, result.names.index(n)] for n in ("forearm.L", "hand.L"))
    assert np.ptp(hand[:, :3, 3], axis=0).max() > 0.03
    assert np.ptp(np.linalg.inv(forearm) @ hand, axis=0).max() < 1e-4


def test_a_bare_skeleton_is_given_flesh(scene):
    scene.frame_end = 45
    armature = build_mannequin(scene)
    bpy.data.objects.remove(armature.children[0])
    motion.walk(armature, 45)
    sinew.setup(armature, reflexes=False)
    assert {"shin.L", "shin.R", "forearm.L", "forearm.R"} == hinges_of(armature)
    shots.wall(-0.9)
    assert -0.9 < shots.baked(armature).heads[..., 1].min() < -0.78


def test_what_cannot_be_set_up_is_named(scene):
    with pytest.raises(sinew.SinewError, match='"Box" is not an armature'):
        sinew.setup(shots.box((0, 0, 0), (1, 1, 1)))
    boneless = bpy.data.objects.new("Bare", bpy.data.armatures.new("Bare"))
    scene.collection.objects.link(boneless)
    with pytest.raises(sinew.SinewError, match='"Bare" has no bones'):
        sinew.setup(boneless, reflexes=False)
    armature = shots.person(2)
    sinew.bake()
    with pytest.raises(sinew.SinewError, match='Set up "Mannequin" instead'):
        sinew.setup(armature.sinew.physics_rig)


@pytest.mark.parametrize("is_operator", [False, True])
@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ({}, (True, True)),
        ({"reflexes": False}, (False, False)),
        ({"falls": False}, (True, False)),
        ({"reflexes": False, "falls": True}, (False, True)),
    ],
)
def test_scripts_and_the_sidebar_have_one_set_of_defaults(scene, is_operator, asked, given):
    scene.frame_end = 2
    armature = lookalikes.humanoid()
    own, set_up = (
        armature.sinew,
        bpy.ops.sinew.setup if is_operator else partial(sinew.setup, armature),
    )
    set_up(**asked)
    assert (own.reflexes, own.knock_down, own.down_time) == (*given, 1.5 * given[1])
    own.reflexes, own.knock_down = changed = not given[0], not given[1]
    set_up()
    assert (own.reflexes, own.knock_down) == changed
