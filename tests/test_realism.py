"""Realism makes a clip physically possible. Measured on what Blender shows of the bake."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Vector
from realistic import feet, figure, hop, leaning, lifting
from shots import baked, box, floor, inventory, key, play

import sinew
from sinew.addon import cli, demos
from sinew.addon.commands.bake import bake_steps
from sinew.addon.demos import leap, motion
from sinew.addon.progress import finish
from sinew.addon.ragdoll.maths import rotation as rot
from sinew.addon.ragdoll.maths.pose import Pose
from sinew.addon.ragdoll.planning.realism import mending
from sinew.addon.scene import cast
from sinew.addon.scene.read.reading import read_shot
from sinew.addon.workspace import marks
from sinew.addon.workspace.canvas import Canvas

slow = pytest.mark.slow


def mechanics(played):
    """The centre of mass (frames, 3), and the spin about it for each kilogram (frames - 1, 3)."""
    ragdoll = finish(read_shot(bpy.context.scene, math.inf)).ragdolls[0]
    bodies, rows = ragdoll.bodies, [played.names.index(name) for name in ragdoll.bodies.names]
    world, total = Pose.of(played.matrices[:, rows]) @ ragdoll.frames, bodies.masses.sum()
    centres = world.apply(bodies.centres)
    centre = bodies.masses @ centres / total
    arms = centres - centre[:, None]
    turns = rot.to_vector(rot.between(world.rotation[:-1], world.rotation[1:]))
    own = rot.rotate(world.rotation[:-1], (bodies.inertias @ turns[..., None])[..., 0])
    return centre, 30 * (bodies.masses @ np.cross(arms[:-1], arms[1:]) + own.sum(1)) / total


def aloft(played):
    return np.flatnonzero(played.skin[..., 2].min(1) > 0.1)


def gravity_in(centre, rows):
    """The acceleration (3,) of the best parabola, and how far the path is from it."""
    terms = np.polyfit(rows / 30, centre[rows], 2)
    return 2 * terms[0], np.abs(np.vander(rows / 30, 3) @ terms - centre[rows]).max()


def told(report):
    return "\n".join(finding.text for finding in report.findings)


def test_a_flight_is_a_parabola_and_keeps_its_spin(scene):
    floor()
    jumper = figure(50, hop(start=0.4, lasts=0.8, spin=180))
    given, result = play(jumper, skin=True), baked(jumper, skin=True)
    (was, spun), (centre, spin) = mechanics(given), mechanics(result)
    rows = aloft(result)
    assert gravity_in(was, aloft(given))[0][2] > -6
    pull, off = gravity_in(centre, rows)
    assert pull == pytest.approx([0, 0, -9.81], abs=0.15) and off < 0.003
    assert np.ptp(spun[aloft(given)[:-1], 2]) > 0.5 * np.abs(spun[:, 2]).max()
    assert np.ptp(spin[rows[:-1]], axis=0).max() < 0.06 * spin[rows[:-1], 2].mean()
    assert centre[:12, 2].min() < was[0, 2] - 0.1  # it crouches first
    assert result.skin[..., 2].min() > -0.015


@slow
@pytest.mark.parametrize(("pull", "time_scale"), [(3.7, 1.0), (9.81, 0.5)])
def test_it_flies_by_the_scenes_gravity_and_time(scene, pull, time_scale):
    floor()
    scene.gravity, scene.sinew.time_scale = (0, 0, -pull), time_scale
    jumper = figure(70, hop(start=0.7))
    result = baked(jumper, skin=True)
    found = gravity_in(mechanics(result)[0], aloft(result))[0]
    assert found[2] == pytest.approx(-pull * time_scale**2, rel=0.03)


@slow
def test_keep_height_retimes_the_flight_and_the_shot_keeps_its_length(scene):
    floor()
    jumper = figure(65, hop(), keep_height=True)
    given, result = play(jumper, skin=True), baked(jumper, skin=True)
    was, centre = mechanics(given)[0], mechanics(result)[0]
    assert centre[:, 2].max() == pytest.approx(was[:, 2].max(), abs=0.03)
    assert gravity_in(centre, aloft(result))[0][2] == pytest.approx(-9.81, rel=0.03)
    assert len(aloft(result)) < 0.65 * len(aloft(given))
    assert result.apart(given)[[0, -1]].max() < 0.02


def test_the_weight_comes_over_the_feet_and_only_where_it_is_keyed(scene):
    floor()
    leaner = figure(55, leaning())
    key(leaner, "sinew.realism", {10: 0, 25: 1})
    given, result = play(leaner), baked(leaner)
    centre, toes = mechanics(result)[0], result.head("toe.L")
    assert result.apart(given)[:9].max() < 0.002
    assert centre[0, 1] < toes[0, 1] - 0.15 and centre[-1, 1] > toes[-1, 1] - 0.07
    assert np.ptp(toes, axis=0).max() < 0.02


@slow
def test_a_sliding_foot_stays_put(scene):
    def creeping(pose, time):
        pose.shift = Vector((0, -0.02, -0.05))
        feet(pose)
        motion.place_foot(pose, "L", Vector((0.12 + 0.5 * min(time, 0.3), 0.02, 0.08)))

    floor()
    slider = figure(30, creeping)
    report = sinew.bake()
    assert np.ptp(play(cast.physics_rig(slider)).head("toe.L")[:, 0]) < 0.02
    assert 'Foot slides: "' in told(report)
    sinew.set_bones(slider, ["foot.L", "toe.L"], contact="OFF")
    assert np.ptp(baked(slider).head("toe.L")[:, 0]) > 0.12


@slow
def test_a_bone_and_a_frame_are_kept_exactly(scene):
    floor()
    leaner = figure(20, leaning(0.3))
    given = play(leaner)
    assert baked(leaner).apart(given, "hand.L").min() > 0.04
    sinew.set_bones(leaner, "hand.L", keep_exact=True)
    result = baked(leaner)
    assert result.apart(given, "hand.L").max() < 0.002 and result.apart(given, "hips").min() > 0.03

    bpy.data.objects.remove(leaner)
    jumper = figure(leap.FRAMES)
    bpy.context.view_layer.objects.active = jumper
    jumper.select_set(True)
    scene.frame_set(51)
    bpy.ops.sinew.keep_this_pose()
    apart = baked(jumper).apart(play(jumper))
    assert apart[50] < 0.002 and apart[34] > 0.05


def sitting():
    sitter = figure(12, lambda pose, time: None)
    motion.sit(sitter, 12, holding=False)
    return sitter


def pushing():
    def strike(pose, time):
        leaning()(pose, time)
        for side, sign in motion.SIDES.items():
            pose.reach(f"hand.{side}", Vector((sign * 0.25, -0.8, 1.3)), Vector((sign, 0, -1)))

    return figure(12, strike)


@slow
@pytest.mark.parametrize("bearer", ["seat", "keyed seat", "wall", "hold"])
def test_what_bears_it_is_taken_into_account(scene, bearer):
    floor()
    resting = sitting() if "seat" in bearer else pushing()
    assert "Off balance" in told(sinew.bake())
    if bearer == "seat":
        box((-0.3, -0.2, 0), (0.3, 0.3, motion.SEAT_HEIGHT))
    elif bearer == "keyed seat":
        sinew.set_bones(resting, "hips", contact="ON")
    elif bearer == "wall":
        box((-2, -1.5, 0), (2, -0.96, 3))
    else:
        rail = box((-1, -0.9, 1.3), (1, -0.86, 1.34), is_collider=False)
        sinew.add_hold(resting, "hand.L", rail, 1)
    assert "Off balance" not in told(sinew.bake())
    character = finish(read_shot(scene, math.inf)).shot.characters[0]
    assert rot.length(character.motion.position[:, 0] - play(resting).head("hips")).max() < 0.03


@slow
def test_it_leans_back_from_a_heavy_load(scene):
    floor()
    lifter, chests = lifting(1), []
    for mass in (1, 45):
        scene.objects["Crate"].sinew.mass = mass
        character = finish(read_shot(scene, math.inf)).shot.characters[0]
        chests.append(character.motion.position[-1, :, 1])
    chest, hand = map(character.bodies.names.index, ("chest", "hand.L"))
    assert chests[0][chest] == pytest.approx(play(lifter).head("chest")[-1, 1], abs=0.01)
    assert (chests[1] - chests[0])[[chest, hand]].min() > 0.04


@slow
def test_a_loop_stays_one(scene):
    floor()
    jumper = figure(37, hop(0.2, start=0.05, lasts=0.6), loop=True)
    result = baked(jumper)
    hips = result.head("hips")
    assert np.abs(result.heads[0] - result.heads[-1]).max() < 0.002
    assert hips[-4, 2] < 0.93  # it crouches for the next lap's jump
    seam = np.diff(hips[[-3, -2, 0, 1], 2], 2)
    assert np.abs(seam).max() * 30**2 < 3 * 9.81


@slow
def test_what_cannot_be_mended_is_left_and_said(scene):
    floor()
    flier = figure(125, hop(1.0, lasts=3.2))
    report = sinew.bake()
    assert play(cast.physics_rig(flier)).apart(play(flier))[20:105].max() < 0.002
    assert "Realism could not mend" in report.warnings[0].text


def test_at_0_it_shows_why_and_changes_nothing(scene):
    floor()
    jumper = figure(50, hop(start=0.3), realism=0.0)
    assert "Hangs" not in told(sinew.bake())
    jumper.sinew.check_weight = True
    assert 'Hangs in the air: "hips" of "Figure" at frames 11..39' in told(sinew.bake())
    assert play(cast.physics_rig(jumper)).apart(play(jumper)).max() < 0.002
    marks.add_weight(canvas := Canvas(), cast.physics_rig(jumper))
    (red,), (_, arc) = canvas.parts["NEEDLES"], canvas.parts["LINES"]
    assert red[:, 2].max() - red[:, 2].min() == pytest.approx(0.4, abs=0.15)
    assert arc[:, 2].max() - arc[0, 2] == pytest.approx(9.81 / 8, abs=0.01)  # for 1 s


@slow
def test_stepped_keys_come_alive_and_loose_arms_arrive(scene):
    floor()
    jumper, arms = figure(leap.FRAMES, realism=0.0), ["upper_arm.L", "forearm.L", "hand.L"]
    given, keys = play(jumper), np.array([*leap.KEYS]) - 1
    sinew.set_bones(jumper, arms, looseness=0.01)
    tight = baked(jumper)
    assert np.linalg.norm(np.diff(tight.head("hips"), axis=0), axis=1).max() < 0.1
    sinew.set_bones(jumper, arms, looseness=0.6)
    loose = baked(jumper)
    assert loose.apart(given, "hand.L")[keys].max() < 0.06
    assert loose.apart(tight, "hand.L").max() > 0.12


@slow
def test_a_long_clip_has_no_seam_between_its_windows(scene, monkeypatch):
    floor()
    walker = figure(130, lambda pose, time: motion.stride(pose, time, motion.WALK))
    whole = baked(walker)
    monkeypatch.setattr(mending, "_WINDOW", 80)
    walker.sinew.realism = 0.999
    assert baked(walker).apart(whole).max() < 0.01


@slow
def test_it_reports_progress_and_is_kept_until_the_clip_or_the_set_changes(scene, monkeypatch):
    ground, solves, shares = floor(), [], []
    leaner, solved = figure(12, leaning()), mending.solved
    monkeypatch.setattr(mending, "solved", lambda *given: solves.append(1) or solved(*given))
    sinew.bake(progress=lambda share: shares.append((share, len(solves))))
    assert len({share for share, count in shares if count}) > 5
    sinew.add_hit(leaner, "chest", 5, (0, 1, 0), 1.0)
    sinew.bake()
    assert len(solves) == 1
    ground.location.z -= 0.01
    sinew.bake()
    assert len(solves) == 2


@slow
def test_from_the_sidebar_it_runs_in_a_child_and_can_be_cancelled(scene, monkeypatch):
    floor()
    leaner = figure(30, leaning())
    monkeypatch.setattr(mending, "solved", None)  # in this process
    before, steps = inventory(), bake_steps(scene, patience=0.01)
    assert 0.2 < next(share for share in steps if share > 0.2) < 0.7
    steps.close()
    assert inventory() == before
    finish(bake_steps(scene, patience=0.01))
    assert play(cast.physics_rig(leaner)).apart(play(leaner), "hips").min() > 0.1


@slow
def test_the_demo_leaps(scene):
    report = demos.build("leap", scene)
    assert not report.warnings and "Realism mended" in told(report)
    jumper = scene.objects["Jumper"]
    result = play(cast.physics_rig(jumper), skin=True)
    found = gravity_in(mechanics(result)[0], aloft(result))[0]
    assert found == pytest.approx([0, 0, -9.81], abs=0.3)


@slow
def test_the_command_line_turns_it_on(scene, tmp_path):
    floor()
    figure(12, leaning(), realism=0.0)
    given, report = str(tmp_path / "leaning.blend"), tmp_path / "report.json"
    bpy.ops.wm.save_as_mainfile(filepath=given)
    options = "--realism", "-o", str(tmp_path / "out.blend"), "--report", str(report)
    assert cli.main(["bake", given, *options]) == 0
    assert "Realism mended that" in report.read_text()
