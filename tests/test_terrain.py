"""Terrain, baked: a clip made on level ground, on other ground, as Blender shows its skin."""

import bpy
import creatures
import numpy as np
import pytest
from shots import baked, box, floor, key, person, play, rigid, sheet

import sinew
from sinew.addon.demos import stage
from sinew.addon.demos.meshes import prism
from sinew.addon.scene.write.physics_rig import LAG

RAMP = [(3, 0), (-0.6, 0), (-20, 5)]


def stairs(riser, tread=0.32, edge=-0.8):
    steps = [
        (edge - (step + end) * tread, (step + 1) * riser) for step in range(40) for end in (0, 1)
    ]
    return [(3, 0), (edge, 0), *steps]


def with_reflexes(armature):
    sinew.setup(armature, reflexes=True, falls=False)
    armature.sinew.keep_timing = True  # so that each frame can be compared with the source's
    return armature


def clearances(profile, points):
    """From a `sheet` of that profile, and negative under it."""
    line, flat = np.array(profile, float), points[..., 1:]
    nearest = np.full(flat.shape[:-1], np.inf)
    for start, edge in zip(line, np.diff(line, axis=0), strict=False):
        share = np.clip((flat - start) @ edge / (edge @ edge), 0, 1)[..., None]
        nearest = np.minimum(nearest, np.linalg.norm(flat - start - share * edge, axis=-1))
    return np.copysign(nearest, flat[..., 1] - np.interp(-flat[..., 0], -line[:, 0], line[:, 1]))


def assert_walks_on(profile, result, source, rows=slice(None)):
    """The points of the skin that stand in the source lie on the ground, and stay there."""
    soles = source.skin[..., 2].min(0) < 0.03
    ours, theirs = result.skin[rows][:, soles], source.skin[rows][:, soles]
    gaps, slides = clearances(profile, ours), np.linalg.norm(np.diff(ours, axis=0), axis=-1)
    stands = (theirs[1:, :, 2] < 0.015) & (np.linalg.norm(np.diff(theirs, axis=0), axis=-1) < 1e-3)
    assert stands.any(1).mean() > 0.4
    assert gaps.min() > min(theirs[..., 2].min(), 0) - 0.005
    off = np.abs(gaps - theirs[..., 2])[1:]  # toes may overhang a tread
    assert np.median(off[stands]) < 0.005
    assert np.where(stands, off, np.inf).min(1)[stands.any(1)].max() < 0.01
    assert slides[stands].max() < 0.003


@pytest.mark.slow
def test_a_skinned_walk_climbs_stairs(scene, solver):
    figure, profile = with_reflexes(person(40, "walk")), stairs(0.17)
    source = play(figure, skin=True)
    sheet(profile)
    assert_walks_on(profile, baked(figure, skin=True), source)


@pytest.mark.slow
@pytest.mark.parametrize(("action", "profile"), [("walk", stairs(-0.17)), ("run", stairs(0.14))])
def test_skinned_feet_stand_on_stairs(scene, action, profile):
    figure = with_reflexes(person(50, action))
    source = play(figure, skin=True)
    sheet(profile)
    result = baked(figure, skin=True)
    assert_walks_on(profile, result, source)
    assert np.abs(result.head("hips") - source.head("hips"))[:, :2].max() < 0.3


@pytest.mark.slow
@pytest.mark.parametrize("build", [creatures.hound, creatures.faun])
def test_other_builds_climb_stairs(scene, build):
    scene.frame_end = 90
    figure, profile = with_reflexes(build()), stairs(0.1, 0.3)
    source = play(figure, skin=True)
    sheet(profile)
    assert_walks_on(profile, baked(figure, skin=True), source)


@pytest.mark.slow
def test_toes_over_the_edge_of_a_tread_do_not_trip_it(scene):
    scene.frame_end = 40
    figure, profile = with_reflexes(creatures.hound()), stairs(-0.136, 0.26, -0.894)
    sheet(profile)
    assert_walks_on(profile, baked(figure, skin=True), play(figure, skin=True))


@pytest.mark.slow
def test_on_level_ground_nothing_changes(scene):
    figure = with_reflexes(person(30, "walk"))
    floor()
    box((2, -3, 0), (3, 0, 0.3))
    assert baked(figure).apart(play(figure)).max() < 1e-4


@pytest.mark.slow
def test_the_switch_can_be_keyed(scene):
    figure, profile = with_reflexes(person(110, "walk")), [(y, -z / 3) for y, z in RAMP]
    sheet(profile)
    key(figure, "sinew.terrain", {1: 0, 25: 1, 85: 0}, "CONSTANT")
    result, source = baked(figure, skin=True), play(figure, skin=True)
    assert result.apart(source)[[*range(23), *range(100, 110)]].max() < 2e-3
    assert_walks_on(profile, result, source, slice(40, 82))


@pytest.mark.slow
def test_it_falls_where_the_ground_drops_away_and_lands_on_its_feet(scene):
    figure = with_reflexes(person(80, "walk"))
    box((-2, -1, -2), (2, 2, 0))
    floor(-2)
    result = baked(figure)
    assert result.apart(play(figure))[:15].max() < 1e-3
    hips = result.head("hips")[:, 2]
    assert np.median(np.diff(hips, 2)[(hips[2:] < 0.4) & (hips[2:] > -0.7)]) * 900 == pytest.approx(
        -9.81, abs=1
    )
    assert result.heads[-1, :, 2].min() == pytest.approx(-2, abs=0.06) and hips[-1] > -1.5


@pytest.mark.slow
def test_a_platform_carries_it(scene):
    travel = (1.0, 0.5, -1.0)
    figure = with_reflexes(person(40, "walk"))
    platform = box((-1, -3, -0.2), (1, 1, 0))
    key(platform, "location", {1: platform.location[:], 40: np.add(platform.location, travel)})
    result, source = baked(figure), play(figure)
    carried = source.heads + np.linspace(0, 1, 40)[:, None, None] * travel
    assert np.linalg.norm(result.heads - carried, axis=-1).max() < 0.01


@pytest.mark.slow
def test_after_a_stagger_it_treads_the_ground_where_it_is(scene):
    figure, profile = with_reflexes(person(120, "walk")), [(y, z / 2) for y, z in RAMP]
    sheet(profile)
    sinew.add_hit(figure, "chest", 30, (0.5, 1, 0), 4.5)
    result, source = baked(figure, skin=True), play(figure, skin=True)
    assert np.linalg.norm((result.head("hips") - source.head("hips"))[-1, :2]) > 0.15
    late = np.roll(source.skin, round(figure.sinew.physics_rig[LAG]), 0)  # the push held it up
    assert_walks_on(profile, result, source._replace(skin=late), slice(95, None))


@pytest.mark.slow
def test_stairs_that_collide_as_their_hull_are_a_ramp(scene):
    figure, steps = with_reflexes(person(50, "walk")), stairs(0.1)[1:16]
    floor()
    solid = stage.add_collider(scene, "Stairs", prism([*steps, (steps[-1][0], 0)], 2))
    rigid(solid, type="PASSIVE", collision_shape="CONVEX_HULL")
    result, source = baked(figure, skin=True), play(figure, skin=True)
    assert_walks_on([*stairs(0.1)[:3], steps[-2]], result, source)


@pytest.mark.slow
def test_apply_to_rig_and_export_carry_the_result(scene, tmp_path):
    figure = with_reflexes(person(40, "walk"))
    sheet(RAMP)
    result = baked(figure)
    sinew.export(figure, path := tmp_path / "uphill.glb")
    sinew.apply(figure)
    assert play(figure).apart(result).max() < 2e-3
    bpy.ops.import_scene.gltf(filepath=str(path))
    exported = play(next(obj for obj in bpy.context.selected_objects if obj.type == "ARMATURE"))
    assert exported.head("hips")[-1] == pytest.approx(result.head("hips")[-1], abs=2e-3)


@pytest.mark.slow
def test_time_scale_leaves_it_on_the_stairs(scene):
    figure, profile = with_reflexes(person(30, "walk")), stairs(0.17, edge=-0.5)
    sheet(profile)
    scene.sinew.time_scale = 0.5
    assert_walks_on(profile, baked(figure, skin=True), play(figure, skin=True))
