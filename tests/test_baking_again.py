"""After an edit, only what it changes is sampled and keyed again, and Live shows it early."""

import math

import bpy
import numpy as np
import pytest
from shots import empty, floor, inventory, key, person, play

import sinew
from sinew.addon.progress import finish
from sinew.addon.ragdoll.maths import memory
from sinew.addon.scene import cast, resampling
from sinew.addon.scene.check import fingerprints
from sinew.addon.scene.curves import channels, curves_of
from sinew.addon.scene.evaluate import recording
from sinew.addon.scene.read import bodies
from sinew.addon.scene.read.reading import read_shot


@pytest.fixture
def sampled(monkeypatch):
    """The frames that Blender evaluates. However quick that is, it is remembered."""
    frames, evaluate = [], recording.evaluate
    monkeypatch.setattr(resampling, "WORTH_A_DIGEST", -1)
    monkeypatch.setattr(recording, "evaluate", lambda s, f: frames.append(f) or evaluate(s, f))
    return frames


def motion(source):
    return play(source.sinew.physics_rig).matrices


def move_a_key(hero):
    curve = next(
        c for c in curves_of(hero) if "forearm.L" in c.data_path and len(c.keyframe_points) > 1
    )
    curve.keyframe_points[2].co.y += 0.1


def constrain(hero):
    tie = hero.pose.bones["head"].constraints.new("DAMPED_TRACK")
    tie.target = empty("Target", (1, 0, 2))
    key(hero, tie.path_from_id("influence"), {2: 1, 4: 0})


def swell(hero):
    for vertex in hero.children[0].data.vertices:
        vertex.co.y *= 1.5


EDITS = {
    "a hit": (False, lambda hero: setattr(bpy.data.objects["Hit"].sinew.hit, "speed", 9)),
    "strength": (False, lambda hero: key(hero, "sinew.strength", {2: 1, 5: -1}, "BEZIER")),
    "a switch": (False, lambda hero: key(hero, "sinew.knock_down", {1: 0, 2: 1}, "CONSTANT")),
    "a mode": (False, lambda hero: sinew.set_bones(hero, "head", frame=3, mode="KEYFRAMED")),
    "the skin": (False, swell),
    "a key": (True, move_a_key),
    "a constraint": (True, constrain),
    "its place": (True, lambda hero: setattr(hero, "location", (0, 0.1, 0))),
}


@pytest.mark.slow
@pytest.mark.parametrize("edit", EDITS)
def test_a_rig_is_sampled_again_only_if_its_motion_changed(scene, sampled, edit):
    hero = person(10, "walk")
    floor()
    sinew.add_hit(hero, "head", 3, speed=30)
    sinew.bake(), sinew.bake()  # a script's first keeps no skin
    before, (moves, change) = motion(hero), EDITS[edit]
    change(hero)
    sampled.clear()
    sinew.bake()
    assert (len(set(sampled)) == 10) == moves
    again = motion(hero)
    memory.forget()
    sinew.bake()
    assert (motion(hero) == again).all() and not (again == before).all()


def move_a_wrist(hero):
    bpy.context.view_layer.objects.active = hero
    bpy.ops.object.mode_set(mode="EDIT")
    hero.data.edit_bones["hand.L"].head.y += 0.02
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize(
    ("change", "searches"),
    [
        (lambda hero: None, 1),
        (swell, 2),
        (move_a_wrist, 2),
        (lambda hero: sinew.set_bones(hero, "neck", part="HEAD"), 2),
    ],
)
def test_a_bake_takes_the_limbs_from_set_up_unless_the_rig_has_changed(
    scene, monkeypatch, change, searches
):
    found, find = [], bodies.find_layout
    monkeypatch.setattr(bodies, "find_layout", lambda *given: found.append(1) or find(*given))
    change(person(40, "walk"))
    finish(read_shot(scene, math.inf))
    assert len(found) == searches


def test_handles_count_only_between_keys_that_use_them(scene):
    hero, seen = person(4), []
    key(hero, "sinew.strength", {1: 1, 4: 0}, "LINEAR")
    first = next(c for c in curves_of(hero) if c.data_path == "sinew.strength").keyframe_points[0]
    first.handle_right_type = "FREE"
    for interpolation in ("LINEAR", "BEZIER"):
        first.interpolation = interpolation
        seen.append(fingerprints.of_shot(scene))
        first.handle_right.y += 1
        seen.append(fingerprints.of_shot(scene))
    assert seen[0] == seen[1] and len(set(seen)) == 3


def test_a_clip_in_a_muted_track_counts_only_once_it_plays(scene):
    hero = person(4, "walk")
    animation = hero.animation_data
    track = animation.nla_tracks.new()
    track.strips.new("Other", 1, other := animation.action.copy())
    track.mute, seen = True, []
    for edit in (lambda: None, lambda: setattr(track, "mute", False)):
        edit()
        seen.append(fingerprints.of_shot(scene))
        channels(other)[0][0].keyframe_points[0].co.y += 1
        seen.append(fingerprints.of_shot(scene))
    assert seen[0] == seen[1] and len(set(seen)) == 3


def test_a_character_whose_result_is_the_same_keeps_its_keys(scene):
    hero, other = person(8), person(8, "walk", "Other", (5, 0, 0))
    hit, _ = sinew.add_hit(hero, "head", 2), sinew.add_hit(other, "head", 2)

    def actions():
        return [obj.sinew.physics_rig.animation_data.action.session_uid for obj in (hero, other)]

    sinew.bake()
    first, kept, blocks = actions(), motion(other), inventory()
    hit.sinew.hit.speed = 8
    sinew.bake()
    assert [a == b for a, b in zip(actions(), first, strict=True)] == [False, True]
    assert (motion(other) == kept).all() and inventory() == blocks
    curves_of(other.sinew.physics_rig)[0].keyframe_points[0].co.y += 1
    sinew.bake()
    assert (motion(other) == kept).all() and sinew.list_takes(hero) == ["Edited 1"]


def head_at(rig, frame):
    bpy.context.scene.frame_set(frame)
    return np.array(rig.matrix_world @ rig.pose.bones["head"].head)


def until_shown(scene, hero):
    """A live bake, stopped where it first shows something new."""
    rig, steps = hero.sinew.physics_rig, sinew.bake_steps(scene, math.inf, is_live=True)
    action = rig.animation_data.action
    while rig.animation_data.action == action:
        next(steps)
    return steps


@pytest.fixture
def edited(scene):
    hero = person(90)
    floor()
    sinew.set_bones(hero, "forearm.L", looseness=0.5)
    hit = sinew.add_hit(hero, "head", 20, speed=1)
    sinew.bake()
    hit.sinew.hit.speed = 12
    return hero


@pytest.mark.slow
def test_live_shows_the_second_after_an_edit_before_the_rest(scene, solver, edited):
    rig, blocks = edited.sinew.physics_rig, inventory()
    old = [head_at(rig, frame) for frame in range(1, 51)]
    steps = until_shown(scene, edited)
    early = [head_at(rig, frame) for frame in range(1, 51)]
    assert np.abs(np.subtract(early, old)).max() > 0.02
    assert max(curve.range()[1] for curve in curves_of(rig)) < 70
    for _ in steps:
        pass
    final = play(edited.sinew.physics_rig)
    assert early == pytest.approx(final.head("head")[:50], abs=1e-5) and inventory() == blocks
    memory.forget()
    sinew.bake()
    assert (motion(edited) == final.matrices).all() and not sinew.list_takes(edited)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["cancel", "save", "keep"])
def test_a_preview_is_never_left_in_the_place_of_the_result(scene, edited, tmp_path, ending):
    before, blocks = motion(edited), inventory()
    steps = until_shown(scene, edited)
    if ending == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    elif ending == "keep":
        sinew.keep_take(edited, "A")
    steps.close()
    if ending == "save":
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    elif ending == "keep":
        sinew.show_take(edited, "A")
        sinew.delete_take(edited, "A")
    assert (motion(cast.characters(bpy.context.scene)[0]) == before).all() and inventory() == blocks
