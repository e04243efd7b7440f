"""Rotations, poses and joint space, against Blender's own maths."""

import bpy  # noqa: F401  (mathutils comes with it)
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Matrix, Quaternion, Vector
from numpy.testing import assert_allclose

from sinew.addon.ragdoll.maths import rotation as rot
from sinew.addon.ragdoll.maths.easing import between_frames
from sinew.addon.ragdoll.maths.pose import Pose, compose, decompose
from sinew.addon.ragdoll.model.joint_space import to_joints, to_world
from sinew.addon.ragdoll.model.shot import Bodies

vectors = st.tuples(*[st.floats(-3, 3)] * 3).map(np.array)
rotations = vectors.map(rot.from_vector)
seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def random_poses(random, *shape):
    return Pose(random.normal(size=(*shape, 3)), rot.unit(random.normal(size=(*shape, 4))))


def random_tree(random, count=6):
    parents = np.array([-1, *(random.integers(body) for body in range(1, count))])
    rests = np.concatenate([[rot.IDENTITY], random_poses(random, count - 1).rotation])
    return Bodies(("",) * count, parents, None, None, None, rests, None, None, None)


@given(rotations, rotations, vectors)
def test_products_agree_with_mathutils(a, b, vector):
    assert_allclose(rot.multiply(a, b), Quaternion(a) @ Quaternion(b), atol=1e-5)
    assert_allclose(rot.to_matrix(a), Quaternion(a).to_matrix(), atol=1e-5)
    assert_allclose(rot.rotate(a, vector), Quaternion(a) @ Vector(vector), atol=1e-5)


@given(rotations)
def test_matrices_and_vectors_lead_back_to_the_rotation(rotation):
    assert abs(rot.from_matrix(rot.to_matrix(rotation)) @ rotation) > 1 - 1e-12
    assert abs(rot.from_vector(rot.to_vector(rotation)) @ rotation) > 1 - 1e-12
    assert rot.length(rot.to_vector(rotation)) <= np.pi + 1e-12


@given(vectors.map(lambda turn: rot.from_vector(turn / 2)))
def test_axis_angles_are_blenders_twists(rotation):
    twists = [Quaternion(rotation).to_swing_twist(axis)[1] for axis in "XYZ"]
    assert_allclose(rot.axis_angles(rotation), twists, atol=1e-4)


@given(seeds)
def test_a_matrix_survives_decomposing_even_if_mirrored(random):
    scale = random.uniform(0.1, 3, 3) * random.choice([-1, 1], 3)
    pose = random_poses(random)
    matrix = np.array(Matrix.LocRotScale(pose.position, Quaternion(pose.rotation), scale))
    assert_allclose(compose(*decompose(matrix)), matrix, atol=1e-5)


@given(seeds)
def test_joint_space_leads_back_to_the_world(random):
    bodies, world = random_tree(random), random_poses(random, 2, 6)
    assert_allclose(to_world(bodies, to_joints(bodies, world)).matrix(), world.matrix(), atol=1e-9)


@given(seeds)
def test_joint_targets_do_not_depend_on_where_the_character_is(random):
    bodies, world = random_tree(random), random_poses(random, 6)
    here, there = (to_joints(bodies, w)[1:] for w in (world, random_poses(random) @ world))
    assert_allclose(here.matrix(), there.matrix(), atol=1e-9)


@given(vectors, st.integers(0, 3))
def test_steps_between_frames_follow_a_parabola_to_its_ends(terms, frame):
    track = np.polyval(terms, np.arange(5.0))
    expected = np.polyval(terms, frame + np.linspace(0, 1, 5))
    assert_allclose(between_frames(track, frame, 4), expected, atol=1e-9)
