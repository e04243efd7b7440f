"""Sets of reactions, imported and played by Godot."""

import os

import numpy as np
import pytest
from game_sets import NAMES, idle_mixamo, made, only
from godot import clips_in_godot

from sinew.addon.cli import clips
from sinew.addon.files.reading import open_file

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("SINEW_CHROOT" not in os.environ, reason="run .ci/real-blender for Godot"),
]


def require_as_baked(armature, path, monkeypatch, names=NAMES):
    notes, hips = made(armature, path, monkeypatch)
    played = clips_in_godot(os.environ["SINEW_CHROOT"], path)
    assert sorted(played) == sorted(names)
    for clip in notes["clips"][1:]:
        there, baked = played[clip["name"]], hips[clip["name"]]
        x, y, z = there["travel"]
        assert there["seconds"] == pytest.approx((len(baked) - 1) / notes["fps"], abs=1e-3)
        assert np.allclose(there["travel"], clip["travel"], atol=0.01) and abs(y) < 0.001
        moved = (baked[-1] - baked[0])[:2]
        if clip["name"].startswith("GetUp"):  # it is turned to start with the root's heading
            assert np.hypot(x, z) == pytest.approx(np.hypot(*moved), abs=0.01)
        else:
            assert np.hypot(*(moved - (x, -z))) < 0.01
        assert abs((there["turn"] - clip["turn"] + 180) % 360 - 180) < 1 and there["up"] > 0.999
    return played


def test_a_mixamo_look_alike(scene, tmp_path, monkeypatch):
    played = require_as_baked(idle_mixamo(), tmp_path / "hero.glb", monkeypatch)
    assert played["Idle"]["seconds"] == pytest.approx(1, abs=1e-3)
    assert 0.1 < -played["Stagger_Front"]["travel"][2] < 2  # metres, and backward


def test_an_fbx(scene, tmp_path, monkeypatch):
    only(monkeypatch, *(names := ["Stagger_Front", "Death_Left"]))
    require_as_baked(idle_mixamo(), tmp_path / "hero.fbx", monkeypatch, ["Idle", *names])


def test_the_barbarian(scene, shared_rigs, tmp_path, monkeypatch):
    hero = clips.choose_armature(open_file(shared_rigs / "kaykit_Barbarian.glb"), None)
    clips.play_alone(hero, clips.pick("Idle", clips.actions_for(hero), "action"))
    require_as_baked(hero, tmp_path / "hero.glb", monkeypatch)
