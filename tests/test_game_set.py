"""A game's set of reactions, judged on the written file. `real_blender/` plays it in Godot."""

import json
import os
from pathlib import Path

import bpy
import lookalikes
import numpy as np
import pytest
from game_sets import NAMES, SIDES, idle_mixamo, made, only
from mathutils import Matrix, Quaternion
from outside import require_valid_glb
from playback import gap, joints, matrices, skin
from shots import inventory
from test_batches import run
from test_cli import save

import sinew
from sinew.addon.cli import clips, main
from sinew.addon.files.gltf import document_of
from sinew.addon.files.reading import open_file
from sinew.addon.reactions import making, reaction_steps

HIPS, HEAD = "mixamorig:Hips", "mixamorig:Head"
AWAY = dict(zip(SIDES, ((0, 1), (0, -1), (-1, 0), (1, 0)), strict=True))


def each_clip(path):
    """Yields its name and the armature, with the scene's range set to it."""
    scene = open_file(Path(path))
    armature = clips.choose_armature(scene, None)
    for name, action in clips.imported_clips(armature).items():
        clips.play_alone(armature, action)
        scene.frame_start, scene.frame_end = clips.clip_range(armature)
        yield name, armature


def on_root(armature):
    """(frames, bones, 3): the joints once a game has taken out the root's motion."""
    poses = matrices(armature)
    return (np.linalg.inv(matrices(armature, ["root"])) @ poses)[..., :3, 3]


@pytest.mark.slow
def test_the_clips_join_up_and_the_scene_is_as_it_was(scene, tmp_path, monkeypatch):
    hero, path = idle_mixamo(), tmp_path / "hero.glb"
    hero.location, bones = (3, 2, 0.5), hero.pose.bones.keys()
    before, idle = inventory(), joints(hero, bones)
    notes, _ = made(hero, path, monkeypatch)
    assert inventory() == before and not hero.sinew.is_character
    require_valid_glb(path)
    told = {clip["name"]: clip for clip in notes["clips"]}
    extras = {clip["name"]: clip["extras"]["events"] for clip in document_of(path)["animations"]}
    assert list(told) == NAMES and extras == {name: told[name]["events"] for name in NAMES}
    standing = None
    for name, back in each_clip(path):
        kind, _, side = name.partition("_")
        poses, places = on_root(back), joints(back, [HIPS, HEAD])
        speeds = 30 * np.linalg.norm(np.diff(joints(back), axis=0), axis=-1).max(1)
        events = [event["name"] for event in told[name]["events"]]
        if standing is None:
            standing = first_of_idle(back)
        if kind == "Idle":
            assert gap(joints(back, bones) - places[0, 0], idle - idle[0, 0]) < 0.001
            continue
        assert gap(poses[-1 if kind == "GetUp" else 0], standing) < 0.001, name
        if kind in ("Hit", "Stagger"):
            assert gap(poses[-1], standing) < 0.001 and speeds[-1] < 0.1, name
            assert (places[3, 1, :2] - places[0, 1, :2]) @ AWAY[side] > 0.01, name
            assert events[0] == "impact" and ("footstep" in events) == (kind == "Stagger"), name
        else:
            lying = -1 if kind == "Death" else 0
            low = skin(back, [(bpy.context.scene.frame_start, bpy.context.scene.frame_end)[lying]])
            assert places[lying, :, 2].max() < 0.35 and speeds[lying] < 0.1, name
            assert abs(low[..., 2].min()) < 0.02, name
            assert ("down" if kind == "Death" else "up") in events, name
        if kind == "GetUp":
            turn = matrices(back, [HIPS])[:, 0, :3, :3]
            front = turn[0] @ np.linalg.inv(turn[-1]) @ matrices(back, ["root"])[-1, 0, :3, 2]
            assert front[2] * (1 if side == "Back" else -1) > 0.2, name


def first_of_idle(armature):
    playing = armature.animation_data.action
    clips.play_alone(armature, clips.imported_clips(armature)["Idle"])
    pose = on_root(armature)[0]
    clips.play_alone(armature, playing)
    return pose


@pytest.mark.slow
def test_in_place_with_additive_hits(scene, tmp_path, monkeypatch):
    only(monkeypatch, "Hit_Front", "Stagger_Left")
    monkeypatch.chdir(tmp_path)
    idle_mixamo()
    save("hero.blend")
    run("reactions hero.blend -o whole.glb")
    run("reactions hero.blend -o hero.fbx --in-place --additive")
    whole = {name: (on_root(back), bases(back)) for name, back in each_clip("whole.glb")}
    notes = json.loads(Path("hero.reactions.json").read_text())
    assert [clip["additive"] for clip in notes["clips"]] == [False, True, False]
    for name, back in each_clip("hero.fbx"):
        assert np.abs(joints(back, ["root"])).max() < 1e-4
        if name == "Stagger_Left":
            hips = back.pose.bones.find(HIPS)
            assert gap(joints(back, [HIPS])[:, 0, 2], whole[name][0][:, hips, 1]) < 0.005
    run("reactions hero.blend -o added.glb --additive")
    added = {name: bases(back) for name, back in each_clip("added.glb")}["Hit_Front"]
    assert np.allclose(added[0], np.eye(3), atol=1e-4) and np.abs(added - np.eye(3)).max() > 0.02
    assert np.allclose(whole["Idle"][1][0] @ added, whole["Hit_Front"][1], atol=1e-3)


def bases(armature):
    """(frames, bones, 3, 3): each bone's turn from its rest."""
    scene, rows = bpy.context.scene, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        rows.append([bone.matrix_basis.to_3x3() for bone in armature.pose.bones])
    return np.array(rows)


@pytest.mark.slow
def test_the_json_builds_the_ragdoll_on_the_files_bones(scene, tmp_path, monkeypatch):
    only(monkeypatch, "Hit_Front")
    hero = idle_mixamo()
    sinew.setup(hero)
    hero.sinew.mass = 80
    sinew.set_bones(hero, "mixamorig:LeftLeg", shape="CAPSULE")
    bodies = {
        body["bone"]: body for body in made(hero, tmp_path / "a.glb", monkeypatch)[0]["ragdoll"]
    }
    assert sum(body["mass"] for body in bodies.values()) == pytest.approx(80, abs=0.01)
    _, back = next(each_clip(tmp_path / "a.glb"))

    def placed(bone, entry, turn="rotation"):
        x, y, z, w = entry[turn]
        local = Matrix.LocRotScale(entry["position"], Quaternion((w, x, y, z)), None)
        return matrices(back, [bone])[0, 0] @ np.array(local)

    shin = bodies["mixamorig:LeftLeg"]
    capsule, knee = shin["shapes"][0], shin["joint"]
    assert np.allclose(placed(shin["bone"], capsule)[:3, 3], (0.1, 0, 0.295), atol=0.02)
    assert (capsule["radius"], capsule["height"]) == pytest.approx((0.05, 0.43), rel=0.2)
    assert knee["type"] == "hinge" and np.ptp(knee["limits"]["x"]) > 120 > 30 > np.ptp(
        knee["limits"]["z"]
    )
    on_thigh = placed(shin["parent"], knee, "rotation_on_parent")
    assert np.allclose(on_thigh[:3, :3], placed(shin["bone"], knee)[:3, :3], atol=0.01)
    hull = bodies[HEAD]["shapes"][0]
    place = placed(HEAD, hull)
    assert (np.array(hull["points"]) @ place[2, :3] + place[2, 3]).max() == pytest.approx(
        1.8, abs=0.01
    )


def test_a_cancel_or_an_error_leaves_nothing(scene, tmp_path):
    hero, snake = idle_mixamo(), lookalikes.chain(4)
    before = inventory()
    steps = reaction_steps(hero, tmp_path / "hero.glb", False, False, 0)
    next(share for share in steps if share)
    steps.close()
    (tmp_path / "b.reactions.json").write_text("{}")
    for armature, name, words in (
        (snake, "a.glb", '"Chain" has no legs'),
        (hero, "a.bvh", r"one of: \.glb, \.fbx"),
        (hero, "b.glb", "another kind of file"),
    ):
        with pytest.raises(sinew.SinewError, match=words):
            sinew.reactions(armature, tmp_path / name)
    assert inventory() == before and os.listdir(tmp_path) == ["b.reactions.json"]


@pytest.mark.parametrize(("output", "words"), [("a.glb", "is the input"), ("a.blend", "one of")])
def test_a_wrong_output_is_refused(output, words, capsys):
    assert main(["reactions", "a.glb", "-o", output]) == 2
    assert words in capsys.readouterr().err


@pytest.mark.slow
def test_an_animal_gets_up_from_its_sides_at_its_real_height(
    scene, shared_rigs, tmp_path, monkeypatch
):
    get_ups = [each for each in making.all_reactions(4) if each.name.startswith("GetUp")]
    monkeypatch.setattr(making, "all_reactions", lambda legs: get_ups * (legs == 4))
    monkeypatch.chdir(tmp_path)
    run(f"reactions {shared_rigs / 'Fox.glb'} --action Survey --real-height 0.6 -o fox.glb")
    tops = {name: skin(back, [0])[..., 2].max() for name, back in each_clip("fox.glb")}
    assert tops.pop("Idle") == pytest.approx(0.6, abs=0.01)
    assert list(tops) == ["GetUp_Left", "GetUp_Right"] and max(tops.values()) < 0.3
