"""What the panels show, and what their buttons do."""

import json
import re
import sys
from pathlib import Path

import blf
import bpy
import pytest
from shots import box, person, wall
from sidebar import activate, buttons, press, says, sidebar, split_labels

import sinew
from sinew import operators, panels
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.solvers.abilities import FEATURES
from sinew.addon.workspace import selection, state
from sinew.panels import base

WIDEST_LABEL = 90  # pixels at 11 points, to the left of a field in a sidebar of the default width


def test_it_leads_from_set_up_to_bake_and_apply(scene):
    scene.frame_end = 3
    assert says(sidebar()["Sinew"], "Select an animated armature")
    armature = activate(build_mannequin(scene, "Hero"))
    assert "Bodies" not in sidebar()

    assert press(sidebar()["Sinew"], "Set Up") == {"FINISHED"}
    assert {"Bodies", "Reflexes", "Hits, Holds and Blasts"} <= set(sidebar())
    assert list(filter(None, buttons(sidebar()["Sinew"]))) == ["Bake"]

    assert press(sidebar()["Sinew"], "Bake") == {"FINISHED"}
    assert armature.sinew.physics_rig
    assert "Apply to Rig" in buttons(sidebar()["Apply and Export"]) and "Report" in sidebar()

    assert press(sidebar()["Set-Up"], "Create Rigid Bodies") == {"FINISHED"}
    assert press(sidebar()["Set-Up"], "Remove Rigid Bodies") == {"FINISHED"}
    assert not bpy.ops.sinew.remove_rigid_bodies.poll()


def every_state(scene):
    """The sidebar, with everything unfolded that a setting can unfold."""
    hero = person(3)
    sinew.bake()
    for cue in (
        sinew.add_hit(hero, "head", 999),
        sinew.add_blast((0, 0, 0), 2),
        sinew.add_hold(hero, "hand.L", person(3, name="Other"), 1, 2),
    ):
        activate(cue)
        yield sidebar()
    scene.sinew.frames = scene.sinew.quality = "CUSTOM"
    scene.sinew.solver = "BLENDER"
    own = hero.pose.bones["upper_arm.L"].sinew
    own.mode, own.drive = "PINNED", "TWIST_SWING"
    for bone in ("upper_arm.L", "shin.L", "hips"):
        activate(hero, bone)
        yield sidebar()
    bpy.ops.object.mode_set(mode="OBJECT")
    scene.collection.children.link(bpy.data.collections.new("Set"))
    scene.collection.children["Set"].sinew.is_collider = True
    crate = activate(box((0, 0, 0), (1, 1, 1), is_prop=True))
    yield sidebar()
    jet = activate(box((0, 9, 0), (1, 10, 1), "Jet", is_collider=False))
    sinew.make_aircraft(jet, [crate, hero])
    jet.sinew.aircraft.airframe = jet.sinew.aircraft.tuning = "CUSTOM"
    yield sidebar()


def test_every_panel_draws_and_no_label_is_too_wide(scene, capfd):
    shown = [item for each in every_state(scene) for item in each.items()]
    kinds = (each for module in panels.MODULES for each in module.CLASSES)
    expected = {kind.bl_label for kind in kinds if issubclass(kind, bpy.types.Panel)}
    assert expected <= {label for label, _ in shown}
    assert ".py:" not in "".join(capfd.readouterr())  # how Blender tells of an unknown name
    blf.size(0, 11)
    labels = {label for _, layout in shown for label in split_labels(layout)}
    assert len(labels) > 50
    assert [label for label in labels if blf.dimensions(0, label)[0] > WIDEST_LABEL] == []
    page = (Path(__file__).parents[1] / "docs/settings.md").read_text(encoding="utf-8")
    listed = {*re.findall(r"^\| (.+?)(?: ◆)? \|", page, re.MULTILINE)}
    assert {label for label in labels if not re.fullmatch(r"\d+|.*\b[XYZ]", label)} <= listed


@pytest.mark.parametrize(
    "text",
    ["a limb gives way when blocked", "W" * 40, "偏离 503.0 毫米，“hand.L”，第 19 帧" * 2],  # noqa: RUF001
)
def test_a_paragraph_fits_its_width_and_loses_nothing(text):
    blf.size(0, 11)
    lines = list(base._lines(text, 90))
    assert len(lines) > 1 and max(blf.dimensions(0, line.strip())[0] for line in lines) <= 90
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(
        any(word in line for line in lines) for word in ("blocked", "hand.L") if word in text
    )


def test_a_disabled_button_says_why(scene):
    disabled = 0
    for kind in (each for module in operators.MODULES for each in module.CLASSES):
        call = getattr(bpy.ops.sinew, kind.bl_idname.split(".")[1])
        if not call.poll():
            disabled += 1
            with pytest.raises(RuntimeError, match=r"poll\(\) .*(Select|Set Up|Bake)"):
                call()
    assert disabled > 15


def test_the_tree_is_in_step_with_the_selection(scene):
    hero = activate(person(3), "shin.L")
    assert state.current().body_row == hero.pose.bones.find("shin.L")
    state.current().body_row = hero.pose.bones.find("head")
    assert [bone.name for bone in selection.selected_bones(hero)] == ["head"]
    assert selection.active_bone(hero).name == "head"


def test_what_the_solver_lacks_is_shown_with_the_reason(scene):
    activate(wall(-1)).modifiers.new("Wave", "WAVE")
    reasons = [f.lacking["BLENDER"] for f in FEATURES.values() if "BLENDER" in f.lacking]
    assert not any(says(layout, reason) for layout in sidebar().values() for reason in reasons)
    scene.sinew.solver = "BLENDER"
    shown = sidebar()
    assert all(says(shown["Bake Settings"], reason) for reason in reasons)
    assert says(shown["Colliders and Props"], FEATURES["DEFORMING_COLLIDERS"].lacking["BLENDER"])


def test_without_mujoco_it_offers_blenders_solver(scene, monkeypatch):
    activate(person(3))
    scene.sinew.solver = "MUJOCO"
    monkeypatch.setitem(sys.modules, "mujoco", None)
    shown = sidebar()
    assert says(shown["Sinew"], "is not installed") and says(shown["Sinew"], "Use Blender's Solver")
    assert not bpy.ops.sinew.bake.poll()
    press(shown["Problems"], "Use Blender's Solver")
    assert scene.sinew.solver == "BLENDER" and bpy.ops.sinew.bake.poll()


def test_a_finding_jumps_to_its_frame_and_bone(scene):
    hero = person(20, "run")
    activate(wall(-1.0))
    contact = sinew.bake().first_contact
    press(sidebar()["Report"], str(contact.frame))
    assert scene.frame_current == contact.frame > 1 and bpy.context.object == hero
    assert [bone.name for bone in selection.selected_bones(hero)] == [contact.bone]


@pytest.mark.parametrize("stored", ["", "{", json.dumps({"from": "a newer Sinew"}), "[]"])
def test_a_report_that_cannot_be_read_is_not_shown(scene, stored):
    scene.sinew.report = stored
    assert "Report" not in sidebar()
