"""Dense colliders, fast vehicles and crowds get less work, and must come out no worse."""

import bmesh
import bpy
import numpy as np
import pytest
import shots
from mathutils.bvhtree import BVHTree

from sinew.addon.progress import finish
from sinew.addon.ragdoll.geometry.coarsening import coarsened
from sinew.addon.scene.read.reading import read_shot


def ball(shape=lambda points: points):
    """A collider of 10,000 triangles: a sphere of half a metre's radius, put through `shape`."""
    edited = bmesh.new()
    bmesh.ops.create_uvsphere(edited, u_segments=100, v_segments=51, radius=0.5)
    points = shape(np.array([vertex.co for vertex in edited.verts]))
    return shots.mesh("Ball", points, [[v.index for v in face.verts] for face in edited.faces])


def rough(points):
    return points + np.random.default_rng(0).uniform(-3e-4, 3e-4, points.shape)


def dimpled(points):
    return points * np.where(points[:, 2:] > 0.49, 0.95, 1)


def thin_bowl(points):
    return np.where(points[:, 2:] > 1e-6, points * (0.999, 0.999, -0.999), points)


def collider():
    return finish(read_shot(bpy.context.scene, np.inf)).shot.colliders[0]


@pytest.mark.parametrize(
    ("shape", "is_solid"), [(rough, True), (dimpled, False), (thin_bowl, False)]
)
def test_a_dense_mesh_is_a_solid_only_if_it_has_no_hollow(scene, shape, is_solid):
    shots.person(2, at=(3, 0, 0))
    ball(shape)
    assert collider().is_convex == is_solid


def test_a_dense_mesh_loses_most_triangles_and_keeps_its_shape(scene):
    shots.person(2, at=(3, 0, 0))
    ball(lambda points: dimpled(points) / 2)
    dense = collider()
    coarse = coarsened(dense, 1.75)
    assert len(coarse.triangles) < len(dense.triangles) / 3
    for one, other in ((dense, coarse), (coarse, dense)):
        tree = BVHTree.FromPolygons(one.vertices[0].tolist(), one.triangles.tolist())
        points = np.vstack([other.vertices[0], other.vertices[0][other.triangles].mean(1)])
        assert max(tree.find_nearest(point)[3] for point in points.tolist()) < 0.0025


def test_the_skin_stays_out_of_a_dense_ball(scene):
    armature = shots.person(20, at=(0.1, 0, 0.6))
    shots.go_limp(armature, 2)
    ball()
    assert 0.499 < np.linalg.norm(shots.baked(armature, skin=True).skin, axis=-1).min() < 0.51


def test_a_rider_stays_on_a_dense_vehicle_at_any_speed(scene):
    armature = shots.person(25, at=(0, 0, 0.05))
    armature.sinew.reflexes = True
    shots.go_limp(armature, 2)
    deck = shots.sheet([(y, 0) for y in np.linspace(-2, 2, 81)], 2.0, columns=80)
    armature.parent = deck
    shots.key(deck, "location", {1: (0, 0, 0), 25: (0, -30, 0)})
    skin = shots.baked(armature, skin=True).skin
    assert -0.001 < skin[..., 2].min() < skin[-1, :, 2].min() + 1e-9 < 0.01
    assert abs(skin[-1, :, 1].mean() + 30) < 1


def test_a_crowd_that_falls_together_stays_out_of_each_other_and_the_floor(scene):
    crowd = [shots.person(30, name=f"Faller {i}", at=(0.1 * i, 0.3 * i, 0.7 * i)) for i in range(3)]
    for armature in crowd:
        shots.go_limp(armature, 2)
    shots.floor()
    assert shots.baked(crowd[0], skin=True).skin[..., 2].min() > -0.001
    depths = [shots.overlap(*crowd[i : i + 2], frame) for i in (0, 1) for frame in (20, 25, 30)]
    assert max(depths) < 0.005
