"""Each demo makes its point, measured on the baked rig and on the skin that is shown."""

import subprocess
import sys

import bpy
import numpy as np
import pytest
from filming import film

from sinew.addon import demos
from sinew.addon.demos import ceiling, chain, hike, hit, render, stage, stairs, tail, vehicle, wall
from sinew.addon.errors import SinewError


class Shot:
    """A character of a built demo: its simulated skin and bones, and its animated bones."""

    def __init__(self, scene, name):
        self.source = source = scene.objects[name]
        self.skin, self.bones = film(scene, source.sinew.physics_rig, scene.frame_end)
        source.sinew.view = "BOTH"
        self.animated_skin, self.animated = film(scene, source, scene.frame_end)

    def place(self, bone):
        return self.bones[bone][:, :3, 3]

    def departure(self, *bones):
        """The largest distance of `bones`, or of any bone, from the animation, on each frame."""
        gaps = [self.place(name) - self.animated[name][:, :3, 3] for name in bones or self.bones]
        return np.linalg.norm(gaps, axis=-1).max(0)

    def knees(self):
        """Degrees of bend, negative when backward."""
        shins = [
            np.linalg.inv(self.bones[f"thigh.{side}"]) @ self.bones[f"shin.{side}"] for side in "LR"
        ]
        return np.degrees([np.arctan2(shin[:, 2, 1], shin[:, 1, 1]) for shin in shins])


def play(name, scene, character="Mannequin"):
    assert not demos.build(name, scene).warnings
    assert scene.camera
    return Shot(scene, character)


def test_wall_floors_the_runner_and_the_post_only_turns_its_arm(scene):
    runner = play("wall", scene, "Runner")
    assert runner.departure()[:12].max() < 0.002
    assert runner.skin[..., 1].min() == pytest.approx(wall.WALL_Y, abs=0.01)
    assert runner.knees().min() > -10
    assert runner.place("hips")[:50, 2].min() > 0.75
    assert runner.place("hips")[-1, 2] < 0.5

    def into_post(skin):
        beside = skin[skin[..., 2] < wall.POST_HEIGHT]
        return wall.POST_RADIUS - np.linalg.norm(beside[:, :2] - wall.POST, axis=1).min()

    assert into_post(runner.animated_skin) > 0.03
    assert into_post(runner.skin) < 0.01
    assert runner.departure("hand.L")[:45].max() > 2 * runner.departure("hips")[:45].max()

    red = scene.objects["Runner as Animated"]
    assert red.children[0].material_slots[0].material.diffuse_color[:3] == pytest.approx(stage.RED)
    red_skin, _ = film(scene, red, scene.frame_end)
    assert np.abs(red_skin - runner.animated_skin - red.location[:]).max() < 1e-4
    assert red_skin[-1, :, 1].max() < wall.WALL_Y - 1


@pytest.mark.slow
def test_chain_matches_the_handle_until_a_limit_or_the_obstacle_stops_it(scene):
    links = play("chain", scene, "Chain")
    along = np.array([links.bones[name][:, :3, 1] for name in chain.LINKS])
    tilts = np.degrees(np.arctan2(-along[..., 1], along[..., 2])).T
    limit = np.degrees(chain.LIMIT)
    assert tilts[34] == pytest.approx([0, *[chain.TILTS[35]] * 3], abs=2)
    assert tilts[79] == pytest.approx(limit * np.arange(4), abs=5)
    assert tilts[149, 1] > 5 - limit
    assert tilts[-1] == pytest.approx([0] * 4, abs=2)
    clearance = np.linalg.norm(links.skin[..., 1:] - chain.OBSTACLE, axis=-1).min()
    assert clearance == pytest.approx(chain.OBSTACLE_RADIUS, abs=0.01)


@pytest.mark.slow
def test_ceiling_presses_a_crouch_over_planted_feet_and_lets_go(scene):
    figure = play("ceiling", scene)
    underside = []
    for frame in range(1, ceiling.FRAMES + 1):
        scene.frame_set(frame)
        underside.append(scene.objects["Ceiling"].location.z)
    assert min(underside) == pytest.approx(1.75 - 0.3)
    assert (figure.skin[..., 2].max(1) - underside).max() < 0.01
    assert np.ptp(figure.place("hips")[:, 2]) > 0.2
    assert figure.departure("foot.L", "foot.R").max() < 0.01
    assert figure.knees().min() > -10
    assert figure.departure()[-1] < 0.01


@pytest.mark.slow
def test_vehicle_riders_hold_on_while_the_loose_one_sways_more(scene):
    demos.build("vehicle", scene)
    stiff, loose = (Shot(scene, name) for name in vehicle.SEATS)
    for rider in (stiff, loose):
        assert rider.departure("hand.L", "hand.R", "hips", "shin.L", "foot.R").max() < 0.002
    assert loose.departure("head").max() > max(0.08, 3 * stiff.departure("head").max())


def test_hit_moves_the_struck_limb_which_then_recovers(scene):
    figure = play("hit", scene)
    hits = [item.sinew.hit for item in scene.objects if item.sinew.hit.character]
    assert len(hits) == len(hit.BLOWS)
    moved = np.linalg.norm(figure.skin - figure.animated_skin, axis=-1).max(1)
    assert moved[: min(blow.frame for blow in hits) - 1].max() < 0.002
    for blow in hits:
        recovered = blow.frame + round((blow.recovery + 0.5) * scene.render.fps)
        assert moved[blow.frame : recovered].max() > 0.08
    assert figure.departure()[hit.BLOWS[-1][1] - 1] < 0.01
    # The last makes it step, and it stands there in its animated pose.
    apart = [figure.place(name)[-1] - figure.animated[name][-1, :3, 3] for name in figure.bones]
    assert np.ptp(apart, axis=0).max() < 0.01


def test_stairs_carry_the_fallen_figure_down_and_stay_out_of_its_skin(scene):
    figure = play("stairs", scene)
    assert figure.departure()[: stairs.HIT_FRAME - 1].max() < 0.002
    hips = figure.place("hips")
    assert hips[-1, 2] < stairs.STEPS * stairs.RISE / 2
    assert np.ptp(hips[-10:], axis=0).max() < 0.01
    assert figure.knees().min() > -10
    x, y, z = figure.skin.reshape(-1, 3).T
    # The staircase is the union of one quarter-space a step, so this is the way out of it.
    steps = np.arange(stairs.STEPS + 1)
    below = np.maximum((stairs.STEPS - steps) * stairs.RISE - z[:, None], 0)
    behind = np.maximum(stairs.EDGE + (steps - 1) * stairs.TREAD - y[:, None], 0)
    behind[:, 0] = 0
    sideways = np.maximum(stairs.WIDTH / 2 - np.abs(x), -z)
    assert np.minimum(np.hypot(below, behind).min(1), sideways).max() < 0.015


def test_tail_and_ears_follow_through_on_an_untouched_body(scene):
    creature = play("tail", scene, "Creature")
    assert np.abs(creature.bones["body"] - creature.animated["body"]).max() < 0.001
    assert creature.departure()[:8].max() < 0.001
    assert creature.departure(tail.TAIL[-1]).max() > 0.1
    assert creature.departure("ear_tip.L").max() > 0.02
    assert creature.departure()[-1] < 0.01


@pytest.mark.slow
def test_the_saved_wall_demo_plays_without_the_add_on(scene, tmp_path):
    demos.build("wall", scene)
    rig = scene.objects["Runner"].sinew.physics_rig
    expected = film(scene, rig, scene.frame_end)[0][-1]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wall.blend"))
    script = """
import os, sys, bpy, numpy
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("wall.blend"))
assert not hasattr(bpy.types.Object, "sinew")
bpy.context.scene.frame_set(bpy.context.scene.frame_end)
(skin,) = bpy.data.objects[sys.argv[-1]].children
assert skin.visible_get() and not skin.hide_render
mesh = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
numpy.save("skin.npy", [skin.matrix_world @ vertex.co for vertex in mesh.vertices])
"""
    subprocess.run([sys.executable, "-c", script, rig.name], cwd=tmp_path, check=True, timeout=60)
    assert np.abs(np.load(tmp_path / "skin.npy") - expected).max() < 1e-4


@pytest.mark.slow
def test_a_demo_in_a_new_scene_leaves_the_users_scene_alone(scene):
    mine = stage.add_object(scene, "Mannequin")
    mine.select_set(True)
    scene.frame_set(7)
    bpy.context.window.scene = added = bpy.data.scenes.new("Demo")
    demos.build("hit", added)
    assert any(item.sinew.physics_rig for item in added.objects)
    assert list(scene.objects) == [mine]
    assert (mine.name, scene.frame_current, scene.world) == ("Mannequin", 7, None)
    assert mine.select_get(view_layer=scene.view_layers[0])


@pytest.mark.slow
def test_hike_crosses_the_hill_and_the_stairs_on_its_feet(scene):
    walker = play("hike", scene, "Walker")
    y, soles = walker.place("hips")[:, 1], walker.skin[..., 2].min(1)
    landing = hike.STAIRS_Y - (hike.STEPS - 1) * hike.TREAD - hike.LANDING / 2
    assert soles[np.abs(y - np.mean(hike.HILL)).argmin()] == pytest.approx(
        hike.HILL_HEIGHT, abs=0.08
    )
    assert soles[np.abs(y - landing).argmin()] == pytest.approx(hike.STEPS * hike.RISE, abs=0.005)
    speeds = -30 * np.diff(y)
    assert speeds[np.abs(y[1:] - hike.STAIRS_Y + hike.TREAD).argmin()] < 0.7
    assert speeds[-1] > 0.9 and soles[-1] == pytest.approx(0, abs=0.005)
    assert walker.knees().min() > 0


@pytest.mark.slow
def test_trip_falls_with_its_head_off_the_floor_and_runs_on(scene):
    runner = play("trip", scene, "Runner")
    assert runner.departure()[:25].max() < 0.002
    assert runner.place("hips")[:, 2].min() < 0.3
    assert runner.place("head")[:60, 2].min() > 0.15
    assert np.diff(runner.place("hips")[[-23, -1], 1]) == pytest.approx(-2.2, abs=0.1)


@pytest.mark.slow
def test_shove_gives_more_ground_the_harder_it_is(scene):
    demos.build("shove", scene)
    nudged, pushed, shoved = (
        Shot(scene, name).departure("foot.L")[-1] for name in demos.shove.SPEEDS
    )
    assert nudged < 0.002 and 0.15 < pushed < shoved - 0.2


@pytest.mark.slow
def test_brawl_moves_the_victim_by_contact_alone(scene):
    victim = play("brawl", scene, "Victim")
    assert victim.departure()[:12].max() < 0.002
    assert victim.departure("head")[:45].max() > 0.04
    assert victim.departure("foot.L")[-1] > 0.05
    assert Shot(scene, "Boxer").departure("hips", "foot.L", "foot.R").max() < 0.02


@pytest.mark.slow
def test_bus_riders_lean_back_and_give_ground_as_it_brakes(scene):
    stepper = play("bus", scene, "Stepper")
    hips, head, bus = stepper.place("hips"), stepper.place("head"), scene.objects["Bus"]
    assert (head - hips)[45:65, 1].mean() > 0.1
    assert -1.5 < hips[-1, 1] - bus.location.y - hips[0, 1] < -0.2 and head[-1, 2] > 1.9


@pytest.mark.slow
def test_bar_fight_floors_one_and_the_table_stops_the_other(scene):
    regular, stranger = play("bar_fight", scene, "Regular"), Shot(scene, "Stranger")
    assert 0.6 < regular.place("hips")[:, 1].max() < 1.4 and regular.place("head")[-1, 2] > 1.4
    assert stranger.place("hips")[:, 2].min() < 0.4 and stranger.place("head")[-1, 2] > 1.3


def test_every_demo_describes_itself_in_one_line():
    for name in demos.NAMES:
        assert demos.describe(name).endswith(".")
        assert "\n" not in demos.describe(name)


def test_an_unknown_demo_and_a_scene_in_use_are_refused(scene):
    with pytest.raises(SinewError, match=r'"stage".*wall, chain'):
        demos.build("stage", scene)
    stage.add_object(scene, "Mine")
    with pytest.raises(SinewError, match="not empty"):
        demos.build("wall", scene)
    assert len(scene.objects) == 1


def test_a_video_holds_every_frame_and_leaves_the_render_settings(scene, tmp_path):
    stage.begin(scene, 3)
    stage.add_floor(scene)
    stage.add_camera(scene, (4, 0, 2), (0, 0, 0))
    scene.render.resolution_x, scene.render.resolution_y = 96, 54
    before = scene.render.filepath, scene.render.image_settings.file_format
    path = tmp_path / "take #{1}.mp4"
    render.render_video(scene, path)
    assert list(tmp_path.iterdir()) == [path]
    assert b"avc1" in path.read_bytes()
    clip = bpy.data.movieclips.load(str(path))
    assert (clip.frame_duration, *clip.size) == (3, 96, 54)
    assert (scene.render.filepath, scene.render.image_settings.file_format) == before


def test_rendering_says_what_is_missing(scene, tmp_path, monkeypatch):
    with pytest.raises(SinewError, match="no camera"):
        render.render_video(scene, tmp_path / "out.mp4")
    stage.add_camera(scene, (4, 0, 2), (0, 0, 0))
    with pytest.raises(SinewError, match="folder that exists"):
        render.render_video(scene, tmp_path / "absent" / "out.mp4")
    if sys.platform == "linux":
        monkeypatch.setattr(render, "_EGL_LIBRARY", "libEGL.so.absent")
        with pytest.raises(SinewError, match="libegl1"):
            render.render_video(scene, tmp_path / "out.mp4")
