"""What a report tells, in which order, and what it leaves out."""

import json

import bpy
import pytest
from shots import box, floor, go_limp, person, wall

import sinew


def shoved(speed, frames=50, **settings):
    hero = person(frames)
    floor()
    for name, value in {"reflexes": True, **settings}.items():
        setattr(hero.sinew, name, value)
    sinew.add_hit(hero, "chest", 5, speed=speed)
    return hero


def kinds(report):
    return [moment.kind for moment in report.story if moment.kind != "touched"]


def test_an_untouched_character_has_no_findings(scene):
    person(5, "walk")
    report = sinew.bake()
    assert report.departure.value < 1e-4 and not report.findings


def test_a_fall_is_told_in_order_with_all_that_it_touches_and_is_no_departure(scene):
    shoved(10, 70, reflexes=False, knock_down=True, down_time=0.8, rejoin_time=0.5)
    box((-1, 0.9, 0), (1, 1.4, 0.4), "Crate: 1")
    report = sinew.bake()
    assert kinds(report) == ["hit", "knocked_down", "got_up"]
    frames = [finding.frame for finding in report.story]
    assert frames == sorted(frames) and frames[0] == 5
    assert '"Crate: 1"' in str(report) and '"Floor"' in str(report)
    assert report.departure.value > 0.5 and "departure" not in str(report)
    assert sinew.Report.from_dict(json.loads(json.dumps(report.to_dict()))) == report

    scene.timeline_markers.new("Mine", frame=5)
    for _ in range(2):
        bpy.ops.sinew.mark_story()
    marked = sorted((marker.frame, marker.name) for marker in scene.timeline_markers)
    assert [frame for frame, _ in marked] == sorted([5, *set(frames)])
    assert marked[0] == (5, "Mine") and "Up again" in marked[-1][1]


def test_a_departure_that_nothing_explains_is_told(scene):
    person(20, "run")
    wall(-1)
    assert "Largest departure" in str(sinew.bake())


def test_what_it_only_walks_over_is_named(scene):
    person(45, "walk").sinew.reflexes = True
    floor()
    box((-1, -9, 0), (1, -0.9, 0.15), "Kerb")
    assert 'First touches "Kerb"' in [moment.caption for moment in sinew.bake().story]


def test_the_wall_that_floors_a_runner_is_named(scene):
    hero = person(20, "run")
    hero.sinew.reflexes = hero.sinew.knock_down = True
    floor()
    wall(-1)
    assert any('"Wall"' in moment.caption for moment in sinew.bake().story)


def test_a_keyed_fall_is_meant(scene):
    go_limp(person(20), 4)
    floor()
    report = sinew.bake()
    assert [(m.kind, m.frame) for m in report.story if m.kind != "touched"] == [("limp", 4)]
    assert "departure" not in str(report)


def test_a_near_thing_says_how_near(scene):
    hero = shoved(4, knock_down=True)
    report = sinew.bake()
    assert sorted(kinds(report)) == ["hit", "rocked", "stepped"]
    caption = next(moment.caption for moment in report.story if moment.kind == "rocked")
    share = int(caption.partition("%")[0].split()[-1]) / 100
    for more, falls in ((-0.03, True), (0.03, False)):
        hero.sinew.knock_down_speed = share + more  # it was 1 m/s
        assert ("knocked_down" in kinds(sinew.bake())) == falls


@pytest.mark.parametrize("knock_down", [False, True])
def test_it_tells_when_only_the_switch_keeps_it_up(scene, knock_down):
    shoved(16, 20, knock_down=knock_down)
    assert ("spared" in kinds(sinew.bake())) != knock_down
