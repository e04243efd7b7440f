"""Anatomy, stances and limb IK. Nothing here is simulated."""

import bpy
import creatures
import lookalikes
import numpy as np
import pytest
from shots import person

from sinew.addon.ragdoll.fitting.stances import outline, runs, stances
from sinew.addon.ragdoll.maths import rotation as rot
from sinew.addon.ragdoll.maths.limb_ik import full_reach, reach
from sinew.addon.ragdoll.maths.pose import Pose
from sinew.addon.ragdoll.model.joint_space import to_joints, to_world

BUILDERS = {
    "mannequin": lambda: person(60, "walk"),
    "toddler": creatures.toddler,
    "faun": creatures.faun,
    "hound": creatures.hound,
    "knight": lambda: lookalikes.game_pack(1),
}


@pytest.fixture(scope="module")
def cast(addon):
    characters = {}
    for name, build in BUILDERS.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps, bpy.context.scene.frame_end = 30, 60
        characters[name] = creatures.shot_of(build())[0]
    return characters


@pytest.fixture(params=["mannequin", "faun", "hound", "knight"])
def limbs(request, cast):
    """A character, its joints, and all its limbs."""
    character = cast[request.param]
    anatomy = character.bodies.anatomy
    return character, to_joints(character.bodies, character.motion), anatomy.legs + anatomy.arms


@pytest.mark.parametrize(
    ("name", "legs", "arm"),
    [
        ("mannequin", ["thigh shin foot"], "upper_arm"),
        ("toddler", ["thigh shin foot"], "arm"),
        ("knight", ["thigh shin foot"], "arm"),
        ("faun", ["thigh shin cannon foot"], "arm"),
        ("hound", ["thigh shin cannon foot", "front_thigh front_shin front_foot"], None),
    ],
)
def test_limbs_trunk_and_head_are_found(cast, name, legs, arm):
    character = cast[name]
    anatomy, names = character.bodies.anatomy, character.bodies.names
    found = [[names[body] for body in (*leg.segments, leg.end)] for leg in anatomy.legs]
    assert found == [[role + side for role in leg.split()] for leg in legs for side in (".L", ".R")]
    assert [names[own.hip] for own in anatomy.arms] == ([f"{arm}.L", f"{arm}.R"] if arm else [])
    assert (names[anatomy.chest], names[anatomy.head]) == ("chest", "head")
    assert anatomy.facing(character.motion).mean(0) == pytest.approx([0, -1, 0], abs=0.05)
    for leg in anatomy.legs:
        assert anatomy.rest[leg.foot].apply(leg.sole)[:, 2].max() < 0.06


def test_a_chain_has_no_limbs(scene):
    scene.frame_end = 3
    character = creatures.shot_of(lookalikes.chain(4))[0]
    anatomy = character.bodies.anatomy
    assert anatomy.legs == anatomy.arms == ()
    assert stances(character, (), character.motion, 30).shape == (3, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "segments", "arms"),
    [
        ("Fox.glb", [3, 3, 2, 2], 0),
        ("m2m/horse.glb", [3, 3, 3, 3], 0),
        ("RobotExpressive.glb", [2, 2], 2),
    ],
)
def test_limbs_of_third_party_rigs(scene, shared_rigs, file, segments, arms):
    bpy.ops.import_scene.gltf(filepath=str(shared_rigs / file))
    scene.frame_end = 10
    character = creatures.shot_of(next(o for o in scene.objects if o.type == "ARMATURE"))[0]
    anatomy = character.bodies.anatomy
    assert [len(leg.segments) for leg in anatomy.legs] == segments
    assert len(anatomy.arms) == arms
    assert anatomy.facing(character.motion[0])[1] < -0.9


@pytest.mark.parametrize("name", ["toddler", "faun", "hound"])
@pytest.mark.parametrize("slope", [0, 0.3])
def test_a_foot_stands_while_it_is_still(cast, name, slope):
    character = cast[name]
    legs = character.bodies.anatomy.legs
    motion = Pose(np.zeros(3), rot.from_vector(np.array([-slope, 0, 0]))) @ character.motion
    stands = stances(character, legs, motion, 30)[:, 0]
    assert stands[np.arange(60) % 30 <= 18].all()  # it is keyed to stand for 0.6 of each second
    assert not stands[[*range(21, 28), *range(51, 58)]].any()
    assert len(runs(stands)) == 2
    assert outline(character, motion, legs[0].extremity).shape[::2] == (60, 3)


def test_reaching_for_where_it_is_changes_nothing(limbs):
    character, joints, limbs = limbs
    moved = joints.copy()
    for limb in limbs:
        end = limb.end_in(character.motion)
        assert limb.end_of(joints).position == pytest.approx(end.position, abs=1e-9)
        reach(limb, moved, end.position, end.rotation)
    assert np.abs(moved.rotation - joints.rotation).max() < 1e-6


def test_a_limb_reaches_a_place_and_its_hinge_stays_a_hinge(limbs):
    character, joints, limbs = limbs
    bodies, turn = character.bodies, rot.from_vector(np.array([0.3, 0.1, -0.2]))
    for limb in limbs:
        end, hip = limb.end_in(character.motion), character.motion.position[:, limb.hip]
        goal, moved = hip + 0.75 * rot.rotate(turn, end.position - hip), joints.copy()
        reach(limb, moved, goal, rot.multiply(turn, end.rotation))
        reached = limb.end_in(to_world(bodies, moved))
        assert np.abs(reached.position - goal).max() < 1e-6
        if limb.end is not None:
            assert reached.rotation == pytest.approx(rot.multiply(turn, end.rotation), abs=1e-6)
        change = rot.to_vector(rot.between(joints.rotation, moved.rotation))[:, bodies.hinges]
        assert np.abs(change[..., 1:]).max() < 0.02
        assert change[..., 0].min() > -1e-9


def test_the_knee_points_along_the_pole(cast):
    character = cast["mannequin"]
    leg, joints = character.bodies.anatomy.legs[0], to_joints(character.bodies, character.motion[0])
    hip = character.motion.position[0, leg.hip]
    reach(leg, joints, hip - 0.5 * rot.UP, pole=np.array([1.0, 0, 0.3]))
    knee = to_world(character.bodies, joints[None]).position[0, leg.segments[1]]
    assert rot.unit((knee - hip)[:2]) == pytest.approx([1, 0], abs=0.02)


def test_no_knee_snaps_straight(limbs):
    """With the goal drawn out of reach, exact IK would turn it by 0.09 radians in the last step."""
    character, joints, limbs = limbs
    leg, shares = limbs[0], np.arange(0.9, 1.2, 0.001)[:, None]
    hip, end = character.motion.position[22, leg.hip], leg.end_in(character.motion[22]).position
    moved, most = joints[[22] * len(shares)], full_reach(leg, joints[22])
    reach(leg, moved, hip + rot.unit(end - hip) * shares * most)
    knee = moved.rotation[:, leg.segments[1]]
    assert rot.length(rot.to_vector(rot.between(knee[:-1], knee[1:]))).max() < 0.02
    assert rot.length(leg.end_of(moved[-1]).position - hip) == pytest.approx(most, abs=1e-4)
