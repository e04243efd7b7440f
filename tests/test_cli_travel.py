"""--repeat, --travel, --path and --keep-timing."""

import bpy
import pytest
from shots import play
from test_cli import run, save
from test_travel import curve, walker

from sinew.addon.scene import cast


@pytest.fixture
def folder(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    walker(70)
    curve([(2, 0, 0), (3, 0, 0)])
    save("shot.blend")


@pytest.mark.slow
def test_a_path_brings_travel_and_repeat(folder):
    (result,) = run("shot.blend", "--path", "Way", "--keep-timing", "--floor")
    bpy.ops.wm.open_mainfile(filepath=result.output)
    figure = bpy.data.objects["Mannequin"]
    assert figure.sinew.keep_timing
    assert play(cast.physics_rig(figure)).head("hips")[-1, :2] == pytest.approx((3, 0), abs=0.03)


@pytest.mark.slow
def test_a_missing_curve_or_length_is_named(folder):
    assert 'no curve "Road". Its curves: "Way"' in run("shot.blend", "--path", "Road")[0].error
    action = bpy.data.objects["Mannequin"].animation_data.action.name
    assert "Add --frames FIRST LAST" in run("shot.blend", "--travel", "--action", action)[0].error
