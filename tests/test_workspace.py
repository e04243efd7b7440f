"""One character, not two rigs; and a sidebar that says what is going on."""

import math
import subprocess
import sys

import bpy
import numpy as np
import pytest
from mathutils import Vector
from shots import box, floor, person, play, wall
from sidebar import activate, drain, in_view, press, says, sidebar

import sinew
from sinew.addon.progress import finish
from sinew.addon.scene import cast
from sinew.addon.scene.check import fingerprints
from sinew.addon.scene.read.reading import read_shot
from sinew.addon.workspace import aiming, cues, focus, picking, selection, state, survey

ops = bpy.ops.sinew


@pytest.fixture
def fallen(scene):
    """On its back, some way from its animation, on the present frame."""
    hero = activate(person(45))
    floor()
    hero.sinew.knock_down = True
    sinew.add_hit(hero, "chest", 2, speed=10)
    sinew.bake()
    scene.frame_set(40)
    focus.forget()
    return hero


def middle(rig, bone):
    return rig.matrix_world @ rig.pose.bones[bone].center


def from_above(hero, point):
    return picking.pick(bpy.context, point + Vector((0, 0, 3)), Vector((0, 0, -1)), [hero])


def shown_panel(label):
    survey.notice()
    return sidebar()[label]


def test_a_ray_finds_the_limb_that_is_shown_unless_something_hides_it(fallen):
    rig = fallen.sinew.physics_rig
    for bone in ("shin.L", "head"):
        spot = from_above(fallen, middle(rig, bone))
        assert spot.bone == bone and not spot.is_as_animated()
    lid = box((-5, -5, 2), (5, 5, 2.1))
    bpy.context.view_layer.update()
    assert from_above(fallen, middle(rig, "head")) is None
    lid.display_type = "WIRE"
    assert from_above(fallen, middle(rig, "head")).bone == "head"


@pytest.mark.parametrize("mode", ["OBJECT", "POSE"])
def test_the_selection_is_on_the_rig_that_is_shown_through_bakes_and_views(fallen, mode):
    bpy.ops.object.mode_set(mode=mode)
    focus.follow(bpy.context)
    assert fallen.visible_get() == (mode == "POSE")
    focus.select_body(bpy.context, fallen, "head", extend=False)
    focus.select_body(bpy.context, fallen, "shin.L", extend=True)
    for view in ("SIMULATED", "ANIMATED", "SIMULATED"):
        if view == fallen.sinew.view:
            ops.bake()
        fallen.sinew.view = view
        focus.follow(bpy.context)
        active = bpy.context.object
        assert active.mode == mode and active.select_get() and active.visible_get()
        assert cast.source_of(active) == fallen and selection.active_bone(fallen).name == "shin.L"
        assert {bone.name for bone in selection.selected_bones(fallen)} == {"head", "shin.L"}
    bpy.ops.object.mode_set(mode="OBJECT")
    focus.follow(bpy.context)
    assert bpy.context.object == fallen.sinew.physics_rig and not fallen.visible_get()


def test_the_users_own_rig_shows_while_it_is_selected_and_after_clear(fallen):
    focus.follow(bpy.context)
    ops.select_source()
    focus.follow(bpy.context)
    assert bpy.context.object == fallen and fallen.visible_get()
    activate(bpy.data.objects["Floor"])
    focus.follow(bpy.context)
    assert not fallen.visible_get()
    bpy.context.view_layer.objects.active = fallen  # as the Outliner does
    focus.follow(bpy.context)
    assert fallen.visible_get() and fallen.select_get()
    activate(fallen.sinew.physics_rig)
    focus.follow(bpy.context)
    ops.clear()
    assert bpy.context.object == fallen and fallen.visible_get() and not fallen.hide_render


def test_a_hit_lands_on_the_body_that_is_selected_and_shown_and_is_seen_from_its_side(fallen):
    rig = activate(fallen.sinew.physics_rig)
    rig.data.bones.active = rig.data.bones["head"]
    with in_view("WINDOW"):
        ops.add_hit()
        line_of_sight = bpy.context.region_data.view_rotation @ Vector((0, 0, 1))
    arrow = cues.current(bpy.context)
    way = arrow.matrix_basis.col[2].xyz
    tip = arrow.location + way * arrow.empty_display_size
    assert arrow.sinew.hit.bone == "head" and abs(way.dot(line_of_sight)) < 1e-5
    assert (tip - middle(rig, "head")).length < 0.06 < 1 < (tip - middle(fallen, "head")).length

    # It strikes as an arrow on the animated body does.
    sinew.bake()
    result = play(fallen.sinew.physics_rig)
    bpy.data.objects.remove(arrow)
    sinew.add_hit(fallen, "head", 40, way[:])
    sinew.bake()
    assert play(fallen.sinew.physics_rig).apart(result).max() < 1e-4


def test_a_longer_drag_hits_harder(scene):
    arrow = sinew.add_hit(person(3), "chest", 1)
    aiming.draw_out(arrow, Vector((0, 0, 1)), Vector((0.6, 0, 1)), 1.8)
    assert arrow.sinew.hit.speed == 5 and arrow.matrix_basis.col[2].x == pytest.approx(1)


def test_hits_holds_and_blasts_are_one_list_in_order_of_time(scene):
    hero = activate(person(9))
    hit, blast = sinew.add_hit(hero, "head", 7), sinew.add_blast((0, 0, 0), 2)
    hold = sinew.add_hold(hero, "hand.L", wall(-1), 4)
    assert cues.in_order(scene) == [blast, hold, hit]
    state.current().cue_row = scene.objects.values().index(hold)
    assert (scene.frame_current, bpy.context.object) == (4, hold)
    assert says(sidebar()["Hits, Holds and Blasts"], "No rope")


def test_a_bake_is_out_of_date_from_an_edit_until_that_is_taken_back(scene):
    hero, blocker = activate(person(4, "walk")), wall(-1)
    finish(sinew.bake_steps(scene, patience=1))
    scene.frame_set(3)
    assert scene.sinew.baked_from
    assert says(shown_panel("Sinew"), "Up to date")
    for owner, name, value in (
        (lambda: hero.sinew, "clumsiness", 0.9),
        (lambda: hero, "delta_location", (1, 0, 0)),
        (lambda: blocker.data.vertices[0], "co", (9, 9, 9)),
        (lambda: hero.children[0].data.vertices[0].groups[0], "weight", 0.123),
    ):
        before = np.array(getattr(owner(), name)).tolist()
        setattr(owner(), name, value)
        assert says(shown_panel("Sinew"), "Out of date"), name
        setattr(owner(), name, before)
        assert says(shown_panel("Sinew"), "Up to date"), name
    sinew.create_rigid_bodies(hero)
    assert says(shown_panel("Sinew"), "Up to date")
    sinew.apply(hero)
    assert says(shown_panel("Sinew"), "Up to date")


@pytest.mark.slow
def test_a_saved_bake_is_up_to_date_in_another_process(scene, tmp_path):
    person(4, "walk").sinew.ignore = bpy.data.collections.new("Nothing")
    wall(-1).modifiers.new("Bevel", "BEVEL")
    finish(sinew.bake_steps(scene, patience=1))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    script = f"""
import os, bpy, addon_utils
addon_utils.enable("sinew", default_set=True)
bpy.ops.wm.open_mainfile(filepath={str(tmp_path / "shot.blend")!r})
from sinew.addon.scene.check.fingerprints import of_shot
print(of_shot(bpy.context.scene), flush=True)
os._exit(0)"""
    said = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert said.stdout.split()[-1] == scene.sinew.baked_from == fingerprints.of_shot(scene)


def test_the_mass_that_is_shown_is_the_one_that_is_simulated(scene):
    hero = activate(person(3))
    crate = box((3, 0, 0), (3.5, 0.5, 0.5), is_prop=True)
    hero.sinew.real_height = 3.0
    activate(crate)
    survey.notice()
    drain(survey.tick)
    shown = {uid: sum(parts.values()) for uid, parts in survey.request(scene).masses.items()}
    reading = finish(read_shot(scene, math.inf))
    for source, simulated in zip(reading.sources, reading.shot.characters, strict=True):
        assert shown[source.session_uid] == pytest.approx(simulated.mass, rel=1e-3)
    assert says(sidebar()["Character"], f"Automatic: {shown[hero.session_uid]:.0f} kg")
    assert says(sidebar()["Knock-Down"], "For ever")


def test_a_fix_only_widens_and_reset_restores_what_set_up_chose(scene):
    hero = activate(person(12, "run"), "shin.L")
    knee = hero.pose.bones["shin.L"].sinew
    chosen = knee.bend_min, knee.bend_max
    knee.bend_max = 0.3
    press(shown_panel("Problems"), "Widen Limits")
    assert knee.bend_min == chosen[0] and 1 < knee.bend_max < chosen[1]
    knee.joint, knee.joint_offset = "BALL", (0, 0.1, 0)
    ops.reset_joint()
    assert (knee.joint, knee.bend_min, knee.bend_max) == ("HINGE", *chosen)
    assert knee.joint_offset.length == 0


def test_make_colliders_leaves_out_a_characters_skin_and_says_so(scene, capfd):
    skin, crate = person(3).children[0], box((2, 0, 0), (3, 1, 1), is_collider=False)
    bpy.ops.object.select_all(action="SELECT")
    ops.mark_colliders()
    assert crate.sinew.is_collider and not skin.sinew.is_collider
    assert "Colliders made: 1. Left out" in capfd.readouterr().out


def test_a_part_of_an_aircraft_leads_to_the_aircraft(scene):
    scene.frame_end = 3
    jet, wing = (box((0, 9, 0), (1, 10, 1), name, is_collider=False) for name in ("Jet", "Wing"))
    wing.parent = jet
    sinew.make_aircraft(jet, [wall(-50)])
    sinew.bake()
    for part in (wing, sinew.predictor_of(jet)):
        activate(part)
        assert says(sidebar()["Aircraft"], "Jet") and "Guns" in sidebar()
        with in_view():
            assert ops.show_curves.poll()
    press(sidebar()["Aircraft Menu"], "Remove Flight")
    assert not jet.sinew.aircraft.own_state
