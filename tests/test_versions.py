import json
import math
from pathlib import Path

import bpy
import lookalikes
import pytest
from playback import gap, skin

import sinew
from sinew.addon import presets
from sinew.addon.errors import SinewError
from sinew.addon.presets import document
from sinew.addon.settings import versions

FIXTURES = Path(__file__).parent / "fixtures"


def open_version_1():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "version1.blend"))
    return bpy.data.objects["Human"]


def assert_version_1_settings(armature):
    arm = armature.pose.bones["forearm.L"].sinew
    assert armature.sinew.version == versions.current()
    assert armature.sinew.mass == 60
    assert (arm.is_body, arm.shape, arm.looseness) == (True, "CAPSULE", 0.5)
    assert arm.twist_max == pytest.approx(0.5)


def test_a_version_1_file_opens_and_bakes(scene):
    armature = open_version_1()
    assert_version_1_settings(armature)
    sinew.bake(bpy.context.scene)
    assert skin(armature)[..., 1].min() < -0.9
    assert skin(armature.sinew.physics_rig)[..., 1].min() > -0.61


def test_a_version_1_preset_loads(scene):
    scene.frame_end = 2
    armature = lookalikes.humanoid()
    assert presets.load_preset(armature, FIXTURES / "version1.json") == []
    assert_version_1_settings(armature)


def test_a_preset_of_release_1_1_loads_however_its_version_is_written(scene, tmp_path):
    scene.frame_end, path = 2, tmp_path / "preset.json"
    character = {"soft_limits": True, "reflexes": True, "mass": 60}
    path.write_text(json.dumps({"format": "sinew-preset", "version": 1.0, "character": character}))
    presets.load_preset(armature := lookalikes.humanoid(), path)
    own = armature.sinew
    assert (own.mass, own.reflexes, own.knock_down) == (60, True, False)


@pytest.mark.parametrize(
    ("version", "written", "loaded"), [(1, 0, 0.001), (1, 0.0, 0.001), (1, 2.5, 2.5), (2, 0, 0)]
)
def test_an_old_presets_threshold_of_0_still_lets_any_impact_floor_it(
    scene, tmp_path, version, written, loaded
):
    scene.frame_end, path = 2, tmp_path / "preset.json"
    preset = {"format": "sinew-preset", "version": version}
    path.write_text(json.dumps(preset | {"character": {"knock_down_speed": written}}))
    presets.load_preset(armature := lookalikes.humanoid(), path)
    assert armature.sinew.knock_down_speed == pytest.approx(loaded)


def test_an_old_set_up_keeps_its_limits_and_switches_until_it_is_set_up_again(scene):
    armature = open_version_1()
    spine, arm = (armature.pose.bones[name].sinew for name in ("spine", "forearm.L"))
    assert (spine.bend_min, spine.bend_max) == pytest.approx((-math.pi / 6, math.pi / 6))
    sinew.setup(armature)
    assert spine.bend_max > -4 * spine.bend_min and arm.twist_max == pytest.approx(0.5)
    assert not (armature.sinew.reflexes or armature.sinew.knock_down)


def test_files_and_presets_have_as_many_migrations():
    assert len(document.MIGRATIONS) == len(versions.MIGRATIONS)


def test_migrations_run_in_order_on_loading(scene, monkeypatch):
    def heavier(owner):
        if isinstance(owner, bpy.types.Object):
            owner.sinew.mass += 1

    def doubled(owner):
        if isinstance(owner, bpy.types.Object):
            owner.sinew.mass *= 2

    monkeypatch.setattr(versions, "MIGRATIONS", [heavier, doubled])
    armature = open_version_1()
    assert (armature.sinew.version, armature.sinew.mass) == (3, 122)
    assert bpy.data.objects["Human Skin"].sinew.mass == 0


def test_newer_data_gets_a_warning_and_is_left_alone(scene, tmp_path, capsys):
    armature = open_version_1()
    armature.sinew.version = 99
    before = skin(armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "newer.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "newer.blend"))
    assert 'Warning: "Human" was set up by a newer Sinew' in capsys.readouterr().out
    armature, objects = bpy.data.objects["Human"], len(bpy.data.objects)
    for work in (sinew.setup, presets.mirror, lambda _: sinew.bake(bpy.context.scene)):
        with pytest.raises(SinewError, match="Update Sinew"):
            work(armature)
    assert armature.sinew.version == 99 and len(bpy.data.objects) == objects
    assert gap(skin(armature), before) == 0
