"""What the overlay would paint. `real_blender/` sees it painted."""

import bpy
import numpy as np
import pytest
from shots import floor, person, play, wall
from sidebar import activate, drain

import sinew
from sinew.addon.workspace import figures, joints, marks, sketch, survey
from sinew.addon.workspace.canvas import Canvas


def drawn(hero, kind, color=None):
    """The points of that kind, and of that color."""
    survey.notice()
    drain(survey.tick)
    made, figure = Canvas(), figures.fitted(bpy.context.scene, hero)
    sketch.add_character(made, bpy.context, hero, figure, np.array([1.0, 0, 0]))
    marks.add_hits(made, bpy.context.scene, [hero])
    rows = np.concatenate([np.zeros((0, 7)), *made.parts[kind]])
    return rows[np.isclose(rows[:, 3:6], color).all(1), :3] if color is not None else rows[:, :3]


def test_a_body_is_colored_by_mode_and_strength(scene):
    bone = person(2).pose.bones["head"]
    for values, color in (
        ({}, sketch.STRONG),
        ({"strength": 0.0}, sketch.LIMP),
        ({"mode": "PINNED"}, sketch.PINNED),
        ({"mode": "KEYFRAMED"}, sketch.KEYFRAMED),
    ):
        sinew.set_bones(bone.id_data, "head", **values)
        assert sketch.body_color(bone, bone.id_data) == pytest.approx(color)


def test_the_needle_is_red_at_a_limit(scene):
    hero = activate(person(12, "run"), "shin.L")
    scene.frame_set(6)
    assert len(drawn(hero, "NEEDLES", sketch.AT_LIMIT)) == 0
    figure, knee = figures.fitted(scene, hero), hero.pose.bones["shin.L"]
    knee.sinew.bend_max = joints.posed(hero, hero, figure, figure.bodies["shin.L"]).angles[0]
    pivot, tip = drawn(hero, "NEEDLES", sketch.AT_LIMIT)
    head, tail = (np.array(hero.matrix_world @ end) for end in (knee.head, knee.tail))
    assert pivot == pytest.approx(head, abs=1e-4)
    assert np.dot(tip - pivot, tail - head) > 0.99 * np.linalg.norm(tip - pivot) * knee.length


def test_it_follows_the_character_that_is_shown_and_marks_its_contacts(scene):
    hero = person(25, "run")
    wall(-1.0)
    scene.frame_set(sinew.bake().first_contact.frame)
    assert drawn(hero, "POINTS", marks.CONTACT)[:, 1] == pytest.approx(-1.0, abs=0.03)
    scene.frame_set(25)
    reach = {}
    for view in ("SIMULATED", "ANIMATED", "BOTH"):
        hero.sinew.view = view
        reach[view] = drawn(hero, "TRIS")[:, 1]
    assert reach["SIMULATED"].min() > -1.15 and reach["ANIMATED"].max() < -1.15
    assert reach["BOTH"].min() < -1.5 and reach["BOTH"].max() > -1.0


def test_pins_and_hits_are_marked(scene):
    hero = person(3)
    assert len(drawn(hero, "NEEDLES")) == 4 * 6  # only its limbs
    sinew.set_bones(hero, "hand.L", mode="PINNED")
    arrow = sinew.add_hit(hero, "head", 1)
    bpy.context.view_layer.update()
    hand = hero.matrix_world @ hero.pose.bones["hand.L"].head
    assert drawn(hero, "POINTS", sketch.PINNED)[0] == pytest.approx(hand[:], abs=1e-4)
    assert drawn(hero, "NEEDLES")[-2] == pytest.approx(arrow.location[:], abs=1e-4)


def test_a_floored_character_looks_limp_and_its_centre_of_mass_is_low(scene):
    hero = person(40)
    floor()
    hero.sinew.knock_down = True
    sinew.add_hit(hero, "chest", 5, speed=10)
    sinew.bake()
    head, rig, heights = hero.pose.bones["head"], hero.sinew.physics_rig, []
    for frame, color in ((1, sketch.STRONG), (40, sketch.LIMP)):
        scene.frame_set(frame)
        assert sketch.body_color(head, rig) == pytest.approx(color)
        heights.append(drawn(hero, "POINTS", marks.CENTRE)[0, 2])
    assert 0.85 < heights[0] < 1.15 and heights[1] < 0.3


def test_a_step_is_marked_before_the_foot_lands_there(scene):
    hero = person(50)
    floor()
    hero.sinew.reflexes = True
    sinew.add_hit(hero, "chest", 5, speed=4)
    sinew.bake()
    result = play(hero.sinew.physics_rig)
    assert len(drawn(hero, "LINES", marks.STEP)) == 0
    scene.frame_set(6)
    ring = drawn(hero, "LINES", marks.STEP)[:32].mean(0)
    ankles = np.stack([result.head(f"foot.{side}") for side in "LR"])
    gaps = np.linalg.norm(ankles[..., :2] - ring[:2], axis=-1).min(0)
    assert gaps[0] > 0.15 and gaps.min() < 0.09 and abs(ring[2]) < 0.02


def test_a_collider_is_marked_at_its_corners(scene):
    made, crate = Canvas(), wall(-1)
    bpy.context.view_layer.update()
    marks.add_brackets(made, scene, [crate], marks.COLLIDER)
    points = np.concatenate(made.parts["LINES"])[:, :3]
    assert [*points.min(0), *points.max(0)] == pytest.approx([-5, -1.5, -1, 5, -1, 4])


def test_the_limbs_that_were_found_are_drawn_and_a_button_corrects_them(scene):
    hero = activate(person(2), "thigh.R")
    bones = hero.pose.bones
    for color, first in ((sketch.LEG, "thigh.L"), (sketch.ARM, "upper_arm.L")):
        assert drawn(hero, "NEEDLES", color)[0] == pytest.approx(bones[first].head, abs=1e-4)
    assert drawn(hero, "POINTS", sketch.LEG)[0, 2] > bones["head"].head.z
    bpy.ops.sinew.mark(part="NONE")
    assert bones["thigh.L"].sinew.part == "NONE" and not len(drawn(hero, "NEEDLES", sketch.LEG))
