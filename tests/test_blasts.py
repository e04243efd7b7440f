"""Blasts, against the closed form of a throw."""

import bpy
import numpy as np
import pytest
import shots

import sinew
from sinew.addon import demos
from sinew.addon.cli import main
from sinew.addon.demos import explosion
from sinew.addon.ragdoll.maths import memory
from sinew.addon.scene.check import fingerprints


def crate(at, name="Crate"):
    return shots.box(np.subtract(at, 0.2), np.add(at, 0.2), name, is_prop=True)


def paths(*props):
    sinew.bake()
    return [shots.play(prop.sinew.physics_rig) for prop in props]


def test_it_throws_props_less_with_distance_and_spins_them(scene, solver):
    scene.frame_end, scene.use_gravity = 8, False
    props = crate((1, 0, 0)), crate((0, 3, 0)), crate((0, 0, -5))
    sinew.add_blast((0, 0, 0), 3, speed=8, radius=4).sinew.blast.lift = 0
    near, far, beyond = paths(*props)
    for played, velocity in ((near, (6, 0, 0)), (far, (0, 2, 0)), (beyond, (0, 0, 0))):
        assert np.ptp(played.heads[:3], axis=0).max() < 1e-5
        assert 30 * (played.heads[-1, 0] - played.heads[-2, 0]) == pytest.approx(velocity, abs=0.05)
    turn = far.matrices[-1, 0, :3, :3] @ far.matrices[-2, 0, :3, :3].T
    assert 30 * np.arccos((np.trace(turn) - 1) / 2) == pytest.approx(1.3 * 2 / 0.4, rel=0.1)
    assert (turn @ (0, 0, 1))[1] > 0  # the top turns away


def test_its_reach_is_the_sphere_that_is_shown(scene):
    scene.frame_end, scene.use_gravity = 4, False
    prop, empty = crate((0, 0, 3)), sinew.add_blast((0, 0, 0), 1, speed=8, radius=2)
    assert empty.empty_display_size == 2
    empty.scale = (3, 3, 3)
    assert 30 * np.diff(paths(prop)[0].heads[-2:, 0, 2]) == pytest.approx(4, abs=0.01)


def test_it_wakes_what_lies_asleep_and_a_later_bake_resumes(scene, solver):
    scene.frame_end = 80
    shots.floor()
    prop, empty = crate((0, 1, 0.2)), sinew.add_blast((0, 1, -0.3), 70, speed=4, radius=2)
    heights = paths(prop)[0].heads[:, 0, 2]
    assert heights[:70].max() < 0.205
    assert heights.max() - 0.2 == pytest.approx(3**2 / (2 * 9.81), rel=0.15)
    empty.sinew.blast.speed = 6
    resumed = paths(prop)[0].matrices
    memory.forget()
    assert resumed == pytest.approx(paths(prop)[0].matrices, abs=1e-5)
    assert resumed[:, 0, 2, 3].max() > heights.max() + 0.3


@pytest.mark.slow
def test_it_floors_a_character_unless_told_not_to(scene, solver):
    figure = shots.person(40)
    shots.floor()
    blast = sinew.add_blast((0, -1.5, 0.3), 3).sinew.blast
    assert "Knocked down" in str(sinew.bake())
    thrown = shots.play(figure.sinew.physics_rig, skin=True)
    hips, head = thrown.head("hips")[-1], thrown.head("head")[-1]
    assert 2 < hips[1] < head[1] < 6
    assert hips[2] < 0.4
    assert thrown.skin[..., 2].min() > -0.015
    blast.knocks_down = False
    assert "Knocked down" not in str(sinew.bake())


def test_one_click_adds_it_and_live_sees_each_edit(scene):
    figure = shots.person(10)
    bpy.context.view_layer.objects.active = figure
    seen = [fingerprints.of_shot(scene)]
    scene.frame_set(4)
    bpy.ops.sinew.add_blast()
    empty = bpy.context.object
    assert empty.sinew.blast.frame == 4
    assert empty.location[:] == pytest.approx((0, -1.5, 0), abs=0.1)
    for owner, name, value in (
        (empty.sinew.blast, "speed", 3),
        (empty, "location", (1, 1, 1)),
        (scene.sinew, "time_scale", 0.5),
        (figure.sinew, "blend", 0.5),
    ):
        seen.append(fingerprints.of_shot(scene))
        setattr(owner, name, value)
    assert len({*seen, fingerprints.of_shot(scene)}) == 6
    bpy.ops.sinew.remove_blast()
    assert "Blast" not in scene.objects


def test_bad_blasts_are_refused_or_named(scene):
    for place, more in (((0, 0), {}), ((0, 0, 0), {"speed": np.nan}), ((0, 0, 0), {"radius": 0})):
        with pytest.raises(sinew.SinewError, match="A blast cannot"):
            sinew.add_blast(place, 1, **more)
    assert not scene.objects
    scene.frame_end = 3
    crate((0, 0, 0))
    sinew.add_blast((0, 0, 0), 9)
    assert '"Blast" goes off at frame 9, outside' in str(sinew.bake())


@pytest.mark.slow
def test_the_demo_throws_the_near_figure_further(scene):
    assert not demos.build("explosion", scene).warnings
    rigs = (scene.objects[name].sinew.physics_rig for name in explosion.FIGURES)
    near, far = (shots.play(rig).head("hips") for rig in rigs)
    assert np.linalg.norm(near[-1] - near[0]) > np.linalg.norm(far[-1] - far[0]) + 0.3 > 1.5
    assert max(near[-1, 2], far[-1, 2]) < 0.4


@pytest.mark.slow
def test_the_command_line_stages_the_stunts(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shots.person(14)
    shots.floor()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    options = "--blast 0 -1 0.2 2 --time-scale 0.5 --physics 1 14"
    assert main(f"bake in.blend -o out.blend {options}".split()) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    figure = bpy.data.objects["Mannequin"]
    apart = shots.play(figure.sinew.physics_rig).apart(shots.play(figure))
    assert bpy.context.scene.sinew.time_scale == 0.5
    assert apart[-1] < 1e-4 < 0.3 < apart.max()
