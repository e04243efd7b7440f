"""A disturbed body stands on what it touches."""

import creatures
import lookalikes
import numpy as np
import pytest
import shots
from shots import baked, key, play
from test_reflexes import living, skid

import sinew
from sinew.addon.ragdoll.legs.pressing import share_out, total
from sinew.addon.scene.curves import curves_of

UP = np.array([0.0, 0.0, 1.0])
FORWARD = (0, -1, 0)


def pressed(points, wanted, grip=0.5):
    arms, count = np.array(points, float), len(points)
    forces = share_out(
        np.array(wanted, float), arms, np.tile(UP, (count, 1)), np.full(count, grip), 1
    )
    return forces, total(forces, arms)


def test_two_feet_share_the_weight_as_a_lever_does():
    forces, _ = pressed([(-0.1, 0, -1), (0.3, 0, -1)], (0, 0, 800, 0, 0, 0))
    assert forces[:, 2] == pytest.approx([600, 200], abs=5)


def test_a_body_beyond_its_foot_is_pushed_away_as_a_pendulum_is():
    _, wrench = pressed([(-0.2, 0, -1)], (0, 0, 800, 0, 0, 0))
    assert wrench[0] / wrench[2] == pytest.approx(0.2, abs=0.002)


def test_the_ground_never_pulls_and_grips_only_by_its_friction():
    soles = [(x, y, -1) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]
    assert pressed(soles, (0, 0, -800, 0, 0, 0))[1] == pytest.approx(0)
    _, wrench = pressed(soles, (400, 0, 800, 0, 0, 0), grip=0.1)
    assert wrench[0] / wrench[2] == pytest.approx(0.1, abs=0.002)


def shoved(armature, speeds, way=FORWARD):
    """Yields the kinds of moment, and the motion, after a hit at each speed."""
    hit = sinew.add_hit(armature, "chest", 3, way).sinew.hit
    for hit.speed in speeds:
        kinds = [moment.kind for moment in sinew.bake().story]
        yield kinds, play(armature.sinew.physics_rig, skin=True)


@pytest.mark.slow
@pytest.mark.parametrize("way", [FORWARD, (0, 1, 0), (1, 0, 0)])
def test_outcomes_grow_with_the_push(scene, way):
    armature = living(70, knock_down=True, knock_down_speed=0)
    kinds, results = zip(*shoved(armature, (1, 5, 8, 22), way), strict=True)
    assert ["knocked_down" in each for each in kinds] == [False, False, False, True]
    assert ["stepped" in each for each in kinds[:3]] == [False, True, True]
    given = [(result.head("hips") @ way).max() for result in results[:3]]
    assert given == sorted(given)


@pytest.mark.slow
def test_the_clumsy_fall_where_the_sure_footed_do_not(scene):
    armature = living(70, knock_down=True, knock_down_speed=0)
    sinew.add_hit(armature, "chest", 3, FORWARD, 10)
    heights = [baked(armature).head("hips")[-1, 2] for armature.sinew.clumsiness in (0, 1)]
    assert heights[0] > 0.8 and heights[1] < 0.5


def test_without_knock_down_it_stays_up_and_the_help_shows(scene):
    armature = living(70, knock_down=False)
    helps = []
    for kinds, result in shoved(armature, (4, 18)):
        assert "knocked_down" not in kinds and result.head("hips")[:, 2].min() > 0.55
        (curve,) = (
            c for c in curves_of(armature.sinew.physics_rig) if "help" in c.data_path.lower()
        )
        helps.append(max(point.co.y for point in curve.keyframe_points))
    assert helps[1] > 1.5 * helps[0] > 0


@pytest.mark.slow
def test_it_walks_back_to_its_mark(scene):
    armature = living(150, return_to_mark=True)
    ((_, result),) = shoved(armature, [6])
    apart = result.apart(play(armature))
    assert apart.max() > 0.4 and apart[-1] < 0.01
    assert skid(result.skin) < 0.12


@pytest.mark.slow
def test_a_pushed_runner_runs_on(scene):
    armature = living(60, "run", knock_down=True, knock_down_speed=0)
    ((kinds, result),) = shoved(armature, [5], (1, 0, 0))
    hips = result.head("hips")
    assert "knocked_down" not in kinds and hips[-1, 0] > 0.1
    assert (hips[-23, 1] - hips[-1, 1]) * 30 / 22 == pytest.approx(3, abs=0.3)


def test_bounciness_throws_a_fallen_body_back_up(scene):
    armature = shots.person(45, at=(0, 0, 2))
    armature.rotation_euler.x = np.pi / 2
    shots.floor()
    shots.go_limp(armature, 1)
    rebounds = []
    for armature.sinew.bounciness in (0, 0.8):
        heights = baked(armature).heads[..., 2].mean(1)
        rebounds.append((heights - np.minimum.accumulate(heights)).max())
    assert rebounds[0] < 0.05 and 0.4 < rebounds[1] < 0.8**2 * 2


def test_the_report_names_the_frames_on_which_it_hangs(scene):
    """Its strength comes back in mid-air, with no reflex that could land it."""
    armature = shots.person(40, at=(0, 0, 3))
    shots.floor()
    key(armature, "sinew.strength", {1: 1, 2: 0, 10: 1}, "CONSTANT")
    warning = next(each for each in sinew.bake().warnings if "hangs in the air" in each.text)
    assert 10 <= warning.frame < 20 and warning.value >= 6


@pytest.mark.slow
@pytest.mark.parametrize("action", ["stand", "walk"])
def test_a_brisk_hug_floors_neither(scene, action):
    """Their chests, which are 0.22 m deep, overlap by 0.1 m."""
    one, other = shots.person(60, action), shots.person(60, name="Other", at=(0, -0.9, 0))
    other.rotation_euler.z = np.pi
    shots.floor()
    if action == "stand":
        key(one, "location", {1: (0, 0, 0), 20: (0, -0.78, 0)}, "BEZIER")
    for each in (one, other):
        sinew.setup(each, reflexes=True, falls=True)
        each.sinew.awareness = False
    report = sinew.bake()
    assert report.first_contact and "knocked_down" not in [each.kind for each in report.story]
    assert min(play(each.sinew.physics_rig).head("hips")[:, 2].min() for each in (one, other)) > 0.6


@pytest.mark.slow
def test_it_leans_into_what_it_drags_on_feet_that_do_not_slide(scene):
    armature = living(90, "walk")
    crate = shots.box((-0.3, 1.2, 0), (0.3, 1.8, 0.5), "Crate", is_prop=True, mass=40)
    sinew.add_hold(armature, "hips", crate, 1, length=1.5)
    result, source = baked(armature, skin=True), play(armature, skin=True)
    leans = [
        (m.head("head") - (m.head("foot.L") + m.head("foot.R")) / 2)[45:, 1].mean()
        for m in (result, source)
    ]
    assert play(crate.sinew.physics_rig).heads[-1, 0, 1] < 0.8
    assert leans[0] < leans[1] - 0.15
    assert skid(result.skin) < skid(source.skin) + 0.15


@pytest.mark.slow
@pytest.mark.parametrize("creature", ["toddler", "faun", "hound"])
def test_other_builds_step_out_of_a_push(scene, creature):
    scene.frame_end, armature = 70, getattr(creatures, creature)()
    scene.frame_set(1)
    armature.animation_data_clear()
    character, _ = creatures.shot_of(armature, reflexes=True)
    sinew.setup(armature, reflexes=True, falls=True)
    shots.floor()
    bodies = character.bodies
    chest = bodies.anatomy.chest
    speed = 1.2 * character.mass / bodies.masses[chest]
    sinew.add_hit(armature, bodies.names[chest], 3, (0.8, 0.6, 0), speed)
    kinds = [moment.kind for moment in sinew.bake().story]
    skin = play(armature.sinew.physics_rig, skin=True).skin
    assert "knocked_down" not in kinds and (skin[-1] - skin[0]).mean(0) @ (0.8, 0.6, 0) > 0.15
    assert skid(skin) < 0.15 and skin[..., 2].min() > -0.01


@pytest.mark.slow
def test_a_rider_feels_the_brakes_whether_or_not_it_is_parented(scene):
    armature, bus = shots.person(60), shots.box((-3, -8, -0.2), (3, 8, 0))
    sinew.setup(armature, reflexes=True, falls=True)
    speeds = 5 * np.clip(1.5 - np.arange(60) / 30, 0, 1)
    places = -np.cumsum(speeds) / 30 + speeds[0] / 30
    key(bus, "location", {row + 1: (0, y, -0.1) for row, y in enumerate(places)})
    thrown = []
    for armature.parent in (None, bus):
        scene.frame_set(1)
        armature.matrix_parent_inverse = bus.matrix_world.inverted()
        thrown.append((places - baked(armature).head("foot.L")[:, 1]).max())
    assert min(thrown) > max(thrown) / 2 > 0.2


@pytest.mark.slow
@pytest.mark.parametrize("is_dead", [False, True])
@pytest.mark.parametrize("build", [lookalikes.mixamo, creatures.toddler, creatures.hound])
def test_a_fallen_body_comes_to_rest_with_its_legs_down(scene, build, is_dead):
    armature = build()
    scene.frame_set(scene.frame_start)
    armature.animation_data_clear()
    scene.frame_end, (character, _) = 100, creatures.shot_of(armature, reflexes=True)
    armature.sinew.knock_down, armature.sinew.knock_down_speed = True, 0.5
    armature.sinew.down_time, bodies = 0, character.bodies
    if is_dead:
        shots.go_limp(armature, 3)
    shots.floor()
    chest = bodies.anatomy.chest
    speed = 3 * character.mass / bodies.masses[chest]
    sinew.add_hit(armature, bodies.names[chest], 3, (0.3, 1, 0), speed)
    result = baked(armature)
    feet = [result.head(bodies.names[leg.foot])[-1, 2] for leg in bodies.anatomy.legs]
    assert max(feet) < 0.15 * character.size
