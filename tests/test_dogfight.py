"""The dogfight demo, saved, and then played by a Blender that has no Sinew."""

import json
import subprocess
import sys

import bpy
import numpy as np
import pytest

from sinew.addon import demos
from sinew.addon.demos.dogfight import FPS, HIT_RADIUS

MUZZLE_SPEED = 800.0
PLAYER = """
import json, os, sys
import bpy

bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
assert not hasattr(bpy.types.Object, "sinew")
scene, frames = bpy.context.scene, []
for frame in range(scene.frame_start, scene.frame_end + 1):
    scene.frame_set(frame)
    frames.append({obj.name: [row[:] for row in obj.matrix_world] for obj in scene.objects})
    for name in ("Engaged", "Cheating", "Trim Pitch", "Trim Yaw", "Hits", "Stick Pitch",
                 "Stick Yaw", "Stick Roll"):
        frames[-1][name] = scene.objects["Predictor"][name]
    for name in ("HUD Hits", "HUD Trim", "HUD Error"):
        graph = bpy.context.evaluated_depsgraph_get()
        meshes = (item.object.data for item in graph.object_instances if item.object.type == "MESH"
                  and item.object.original.name == name)
        frames[-1][name + " size"] = sum(len(mesh.vertices) for mesh in meshes)
with open(sys.argv[2], "w") as file:
    json.dump(frames, file)
os._exit(0)
"""


@pytest.fixture(scope="module")
def played(addon, tmp_path_factory):
    """Each object's world matrix, and some of the predictor's curves, with a row for each frame."""
    saved, result = (tmp_path_factory.mktemp("dogfight") / name for name in ("a.blend", "a.json"))
    bpy.ops.wm.read_homefile(use_empty=True)
    assert not demos.build("dogfight", bpy.context.scene).warnings
    for name in ("Fighter", "Target", "Predictor"):  # so that nothing but keys moves them
        obj = bpy.data.objects[name]
        assert not (obj.parent or obj.constraints or obj.animation_data.drivers)
    bpy.ops.wm.save_as_mainfile(filepath=str(saved))
    subprocess.run([sys.executable, "-c", PLAYER, saved, result], check=True, timeout=200)
    frames = json.loads(result.read_text())
    return {name: np.array([frame[name] for frame in frames]) for name in frames[0]}


def seconds(start, end):
    return slice(start * FPS - 1, end * FPS + 1)


def places(matrices):
    return matrices[:, :3, 3]


def degrees_between(first, second):
    return np.degrees(
        np.arctan2(np.linalg.norm(np.cross(first, second), axis=1), (first * second).sum(1))
    )


def test_the_assist_is_engaged_and_honest(played):
    assert len(played["Fighter"]) > 12 * FPS
    assert played["Engaged"][seconds(2, 10)].all()
    for name in ("Cheating", "Trim Pitch", "Trim Yaw"):
        assert not played[name][seconds(2, 10)].any()


def test_the_nose_stays_on_the_predictor(played):
    sight = places(played["Predictor"]) - places(played["Fighter"])
    assert degrees_between(played["Fighter"][:, :3, 1], sight)[seconds(5, 10)].max() < 0.05


def test_bullets_from_the_keys_meet_the_target(played):
    guns, target = places(played["Fighter"]), places(played["Target"])
    times, ages = np.arange(len(guns)) / FPS, np.linspace(0, 0.5, 2500)
    velocities = np.gradient(guns, times, axis=0) + MUZZLE_SPEED * played["Fighter"][:, :3, 1]
    for frame in range(len(guns))[seconds(5, 10)]:
        bullet = guns[frame] + np.outer(ages, velocities[frame]) - np.outer(ages**2, (0, 0, 4.905))
        quarry = np.transpose([np.interp(times[frame] + ages, times, axis) for axis in target.T])
        assert np.linalg.norm(bullet - quarry, axis=1).min() < HIT_RADIUS / 4


def test_the_hud_follows_the_flight(played):
    eye = places(played["Camera"])
    ring, crosshair = (places(played[name]) - eye for name in ("Predictor Ring", "Crosshair"))
    assert degrees_between(ring, places(played["Predictor"]) - eye).max() < 0.02
    apart = degrees_between(ring, crosshair)
    assert apart[FPS] > 2  # at the press
    assert apart[seconds(5, 10)].max() < 0.05
    assert played["Hits"][-1] > 150
    for readout in ("HUD Hits", "HUD Trim", "HUD Error"):
        assert len(set(played[f"{readout} size"])) > 3


@pytest.mark.parametrize(
    ("surface", "axis", "way"),
    [
        ("Elevator.L", "Pitch", (0, 0, 1)),
        ("Elevator.R", "Pitch", (0, 0, 1)),
        ("Aileron.L", "Roll", (0, 0, -1)),
        ("Aileron.R", "Roll", (0, 0, 1)),
        ("Rudder.L", "Yaw", (1, 0, 0)),
        ("Rudder.R", "Yaw", (1, 0, 0)),
    ],
)
def test_trailing_edges_move_with_the_stick(played, surface, axis, way):
    turns = (np.linalg.inv(played["Fighter"]) @ played[f"Fighter {surface}"])[:, :3, :3]
    travel = turns @ (turns[0].T @ (0, -1, 0)) @ way
    assert np.ptp(travel) > 0.1
    assert np.corrcoef(travel, played[f"Stick {axis}"])[0, 1] > 0.99
