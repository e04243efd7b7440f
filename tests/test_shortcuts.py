"""Each shortcut gives the motion of the plain path, and nothing kept between bakes goes stale."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
import shots

import sinew
from sinew.addon.progress import finish
from sinew.addon.ragdoll.maths import memory
from sinew.addon.scene.read.reading import read_shot
from sinew.addon.solvers import simulate


def run(**changes):
    """The bodies' positions, (frames, bodies of all characters, 3), and the frames simulated."""
    shot, steps = finish(read_shot(bpy.context.scene, np.inf)).shot, []
    take = finish(simulate(replace(shot, **changes), "MUJOCO"), steps.append)
    return np.concatenate([part.motion.position for part in take], axis=1), len(steps)


def afresh():
    memory.forget()
    return run()


def error_of_shortcuts():
    (quick, few), (plain, many) = afresh(), run(shortcuts=False)
    return np.linalg.norm(quick - plain, axis=-1).max(), few / many


@pytest.fixture
def leaner(scene):
    """Walks on the spot, with its feet against a wall on most frames."""
    armature = shots.person(50, "walk", in_place=True)
    shots.key(armature, "location", {1: (0, 0.3, 0), 8: (0, 0, 0)})
    shots.floor()
    shots.wall(-0.25)
    return armature


def test_frames_on_which_nothing_can_touch_are_skipped(scene):
    shots.person(60, "walk")
    shots.floor()
    shots.box((0.17, -1.5, 0), (0.6, -1.3, 1.3))
    error, work = error_of_shortcuts()
    assert error < 0.002
    assert 0.1 < work < 0.8


def test_a_body_at_rest_is_left_lying(scene):
    shots.person(120).sinew.strength = 0
    shots.floor()
    error, work = error_of_shortcuts()
    assert error < 0.001
    assert work < 0.8


@pytest.mark.slow
def test_a_rise_that_nothing_meets_is_copied_from_its_plan(scene):
    armature = shots.person(170)
    sinew.setup(armature, reflexes=True, falls=True)
    armature.sinew.down_time = 0.5
    sinew.add_hit(armature, "chest", 1, (0, -1, 0), speed=22)
    shots.floor()
    error, work = error_of_shortcuts()
    assert error < 0.005
    assert work < 0.55


def test_characters_that_never_meet_are_simulated_apart(scene):
    for x in (0, 4):
        sinew.add_hit(shots.person(30, name=f"At {x}", at=(x, 0, 0)), "hand.L", 3)
    assert error_of_shortcuts()[0] < 0.002


def test_characters_that_meet_only_in_the_result_still_collide(scene):
    pushed, standing = shots.person(40, name="A"), shots.person(40, name="B", at=(0, 2, 0))
    shots.go_limp(pushed, 3)
    sinew.add_hit(pushed, "chest", 3, (0, 1, 0.4), speed=22)
    shots.floor()
    assert shots.baked(standing).apart(shots.play(standing)).max() > 0.02


def test_only_the_near_part_of_a_set_is_simulated(scene):
    shots.person(30, "walk")
    slope = [(y, 0.0) for y in np.arange(30, -0.9, -0.5)] + [(-1, 2), (-30, 2)]
    shots.sheet(slope, half_width=20, columns=40)
    assert error_of_shortcuts()[0] < 0.002


def test_a_body_that_falls_far_finds_the_set_there(scene):
    armature = shots.person(75, at=(0, 0, 15))
    shots.go_limp(armature, 2)
    shots.sheet([(5, 15), (3, 15), (3, 0), (-5, 0)], half_width=5)
    assert shots.baked(armature).heads[..., 2].min() > 0


def test_glancing_at_the_animation_keeps_the_feet_where_they_are(scene):
    """Once a hand is pushed aside, the feet's overlap with the floor is measured less often."""
    armature = shots.person(40, "run")
    shots.floor(top=0.025)
    sinew.set_bones(armature, "hand.L", looseness=0.3)
    feet = ("foot.L", "foot.R", "toe.L", "toe.R")
    assert shots.baked(armature).apart(shots.play(armature), *feet).max() < 0.002


def test_a_bake_repeats_exactly_with_nothing_kept(leaner):
    assert (afresh()[0] == afresh()[0]).all()


def move(name, axis, by):
    bpy.data.objects[name].location[axis] += by


def fatten(armature):
    armature.children[0].data.transform(np.diag([1, 1.2, 1, 1]).tolist())


def keyed_from_40(armature, bone, **values):
    sinew.set_bones(armature, bone, frame=39, **dict.fromkeys(values, 1.0))
    sinew.set_bones(armature, bone, frame=40, **values)


EDITS = {
    "looseness": lambda armature: sinew.set_bones(armature, "forearm.L", looseness=0.7),
    "limit": lambda armature: sinew.set_bones(armature, "shin.L", bend_max=0.1),
    "shape": lambda armature: sinew.set_bones(armature, "foot.L", shape_scale=1.4),
    "mass": lambda armature: sinew.set_bones(armature, "foot.L", mass=9),
    "body": lambda armature: sinew.set_bones(armature, "toe.L", is_body=False),
    "mode": lambda armature: sinew.set_bones(armature, "hand.L", mode="PINNED"),
    "animation": lambda armature: shots.key(armature, "location", {1: (0, 0.3, 0), 8: (0, 0.1, 0)}),
    "skin": fatten,
    "collider": lambda _: move("Wall", 1, 0.05),
    "friction": lambda _: setattr(bpy.data.objects["Wall"].sinew, "friction", 0),
    "gravity": lambda _: setattr(bpy.context.scene, "use_gravity", False),
    "frame rate": lambda _: setattr(bpy.context.scene.render, "fps", 24),
    "quality": lambda _: setattr(bpy.context.scene.sinew, "quality", "DRAFT"),
}
LATE_EDITS = {
    "strength": lambda armature: shots.go_limp(armature, 40),
    "bone strength": lambda armature: keyed_from_40(armature, "thigh.L", strength=0.2),
    "force": lambda armature: keyed_from_40(armature, "thigh.L", max_force=0.1),
    "hit": lambda armature: sinew.add_hit(armature, "chest", 40),
}


QUICK = ("looseness", "skin", "collider", "strength", "hit")


@pytest.mark.parametrize(
    "edit",
    [e if e in QUICK else pytest.param(e, marks=pytest.mark.slow) for e in EDITS | LATE_EDITS],
)
def test_after_an_edit_the_result_is_that_of_a_first_bake(leaner, edit):
    sinew.add_hit(leaner, "head", 12)
    sinew.set_bones(leaner, "upper_arm.R", strength=0.3)
    before, all_frames = afresh()
    (EDITS | LATE_EDITS)[edit](leaner)
    after, frames = run()
    assert not np.array_equal(after, before)
    assert (after == afresh()[0]).all()
    assert edit in EDITS or frames < all_frames / 2


def test_blend_needs_no_simulation(leaner):
    afresh()
    sinew.set_bones(leaner, "foot.L", blend=0.5)
    assert run()[1] == 0


def test_runs_that_are_cancelled_or_overlap_spoil_nothing(leaner, scene):
    shots.go_limp(leaner, 45)
    expected = afresh()[0]
    shots.go_limp(leaner, 20)
    waiting = simulate(finish(read_shot(scene, np.inf)).shot, "MUJOCO")
    for _ in range(22):
        next(waiting)
    shots.key(leaner, "sinew.strength", {44: 1, 45: 0})
    assert (run()[0] == expected).all()
    waiting.close()
    assert (run()[0] == expected).all()
    assert (run()[0] == expected).all()


def test_long_steps_are_not_taken_past_an_edge(scene):
    """At 60 steps a second, looking ahead made this near miss a hit."""
    armature = shots.person(40, "run")
    source = shots.play(armature, skin=True)
    beside = source.skin[np.abs(source.skin[..., 1] + 2.8) < 0.16, 0].max() + 0.008
    shots.floor()
    shots.box((beside, -2.9, 0), (beside + 0.2, -2.7, 2))
    assert shots.baked(armature).apart(source).max() < 0.002
