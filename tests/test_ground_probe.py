"""Vertical rays on colliders, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest

from sinew.addon.ragdoll.fitting.shapes import CORNERS
from sinew.addon.ragdoll.geometry.ground import Ground
from sinew.addon.ragdoll.maths import rotation as rot
from sinew.addon.ragdoll.maths.pose import Pose
from sinew.addon.ragdoll.model.shot import Collider

QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


def collider(vertices, quads, is_convex=False):
    triangles = np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])
    return Collider("", vertices[None], triangles, Pose.identity(1), np.ones(1), is_convex)


def box(middle, half):
    return collider(CORNERS * half + middle, QUADS, is_convex=True)


def hills(x, y):
    return 0.3 * np.sin(x) * np.cos(y)


def landscape(count):
    """10 m square, and finer toward its middle."""
    line = 5 * np.sinh(np.linspace(-2, 2, count + 1)) / np.sinh(2)
    x, y = (axis.ravel() for axis in np.meshgrid(line, line))
    first = (np.arange(count)[:, None] * (count + 1) + np.arange(count)).reshape(-1, 1)
    return collider(
        np.stack([x, y, hills(x, y)], 1), first + np.array([0, 1, count + 2, count + 1])
    )


def test_rays_meet_a_fine_landscape_everywhere():
    land = landscape(316)
    points = np.random.default_rng(0).uniform(-4.9, 4.9, (50, 40, 3)) * [1, 1, 0] + [0, 0, 1]
    points[0, :, :2] = land.vertices[0, 1000:1040, :2]  # on seams too
    spots = Ground([land, box((0, 0, -9), (99, 99, 1))]).under(points)
    x, y = points[..., 0], points[..., 1]
    assert spots.height == pytest.approx(hills(x, y), abs=1e-3)
    slopes = 0.3 * np.stack([-np.cos(x) * np.cos(y), np.sin(x) * np.sin(y), x * 0 + 1 / 0.3], -1)
    assert np.abs(spots.normal - rot.unit(slopes)).max() < 0.02
    assert spots.is_standable.all()


def test_a_ray_finds_the_storey_under_its_start():
    ground = Ground([box((0, 0, -1), (5, 5, 1)), box((0, 0, 2), (1, 1, 0.5))])
    spots = ground.under(np.array([(0, 0, 3), (0, 0, 2), (0, 0, 1), (3, 0, 3), (6, 0, 3.0)]))
    assert spots.height.tolist() == [2.5, 0, 0, 0, -np.inf]
    assert spots.collider.tolist() == [1, 0, 0, 0, -1]
    assert spots.normal.tolist() == [[0, 0, 1]] * 5


def test_no_colliders_are_no_ground():
    assert not Ground([]).under(np.zeros(3)).found


@pytest.mark.parametrize("axis", [(0, 0, 1), (0, 1, 0)])
def test_a_moving_collider_is_met_where_it_is_on_each_frame(axis):
    frames = np.arange(4)
    pose = Pose(frames[:, None] * [2.0, 0, 0.5], rot.from_vector(0.1 * frames[:, None] * axis))
    ground = Ground([replace(box((0, 0, -1), (0.9, 0.9, 1)), pose=pose)])
    top = pose.apply(np.array([0.4, 0.2, 0]))
    spots = ground.under(top[:, None] + rot.UP + np.zeros((4, 3)), frames)
    assert spots.found.tolist() == np.eye(4, dtype=bool).tolist()
    assert spots.height.diagonal() == pytest.approx(top[:, 2])
    assert spots.normal[3, 3] == pytest.approx(rot.rotate(pose.rotation[3], rot.UP))
    assert ground.carrying(0, 1, frames).apply(top[1]) == pytest.approx(top)


def test_a_deforming_collider_is_met_as_it_is_on_each_frame():
    land = landscape(40)
    ground = Ground(
        [replace(land, vertices=np.stack([land.vertices[0], land.vertices[0] * [1, 1, 2]]))]
    )
    heights = [ground.under(np.array([1.0, 0.2, 1]), frame).height for frame in (0, 1)]
    assert heights == pytest.approx([hills(1, 0.2), 2 * hills(1, 0.2)], abs=0.01)


def test_a_line_meets_the_nearest_surface_within_its_length():
    ground = Ground([box((5, 0, 1), (1, 1, 1)), box((3, 0, 1), (0.5, 0.5, 1)), landscape(40)])
    starts = np.array([(0, 0, 1), (0, 0.8, 1), (0, 2, 1), (3, 0, 1), (-1, 0, 1.0)])
    hits = ground.cast(starts, np.array([(9, 0, 0)] * 4 + [(3, 0, 0.0)]))
    assert hits.distance == pytest.approx([2.5, 4, np.inf, 0.5, np.inf])
    assert hits.collider.tolist() == [1, 0, -1, 1, -1]
    assert hits.normal[:, 0].tolist() == [-1, -1, 0, -1, 0]
    assert hits.point[:, 0] == pytest.approx([2.5, 4, 9, 3.5, 2])
    assert (hits.is_wall == hits.found).all()
    assert not Ground([]).cast(starts, rot.UP).found.any()


def test_a_line_straight_down_finds_what_is_under_its_start():
    ground = Ground([landscape(60), box((1, 1, 0), (0.5, 0.5, 0.5))])
    starts = np.random.default_rng(1).uniform(-4, 4, (20, 30, 3)) * rot.LEVEL + rot.UP
    hits, spots = ground.cast(starts, -3 * rot.UP), ground.under(starts)
    assert hits.point[..., 2] == pytest.approx(spots.height)
    assert hits.normal == pytest.approx(spots.normal)
    assert (hits.collider == spots.collider).all()


@pytest.mark.parametrize("deforms", [False, True])
def test_a_line_meets_a_moving_wall_where_it_is_on_each_frame(deforms):
    frames, wall = np.arange(4), box((1, 0, 0), (1, 9, 9))
    pose = Pose(
        (5.0 - frames[:, None]) * [1, 0, 0], rot.from_vector(0.2 * frames[:, None] * rot.UP)
    )
    shown = pose[:, None].apply(wall.vertices[0])
    ground = Ground([replace(wall, vertices=shown) if deforms else replace(wall, pose=pose)])
    hits = ground.cast(np.zeros(3), np.array([8.0, 0, 0]), frames)
    assert hits.distance == pytest.approx(5 - frames)
    assert hits.normal == pytest.approx(rot.rotate(pose.rotation, np.array([-1.0, 0, 0])))
    region = np.array([(0, -0.1, -0.1), (1.5, 0.1, 0.1)])
    assert len(ground.triangles(region, 0)) == 0 < len(ground.triangles(region, 3))
