"""What every solver must get right, measured on baked keys against closed forms."""

import numpy as np
import pytest
import shots
from shots import baked, box, floor, go_limp, key, person, play, rod, wall

import sinew

G = 9.81


def ringing(angles, fps):
    """The natural frequency in hertz and the damping ratio of a decaying swing about zero."""
    # Any damped sine obeys x[n+1] = a x[n] + b x[n-1], whose roots are exp(s / fps).
    a, b = np.linalg.lstsq(np.stack([angles[1:-1], angles[:-2]], 1), angles[2:], rcond=None)[0]
    pole = np.log(np.roots([1, -a, -b]).astype(complex)[0]) * fps
    return abs(pole) / (2 * np.pi), -pole.real / abs(pole)


def swing(played):
    along = played.axis("arm")
    return np.arctan2(along[:, 1], -along[:, 2])


def test_free_fall(solver, scene):
    armature = person(31)
    armature.sinew.strength = 0
    scene.gravity = (0, 0, -3.7)
    height = baked(armature).head("hips")[:, 2]
    assert height[0] - height[-1] == pytest.approx(3.7 / 2, rel=0.01)


def test_pendulum(solver):
    length, width = 0.5, 0.05
    armature = rod(90, length, width)
    armature.pose.bones["arm"].rotation_quaternion = (1, 0.04, 0, 0)
    sinew.set_bones(armature, "arm", strength=0)
    hertz, _ = ringing(swing(baked(armature)), 30)
    inertia = length**2 / 3 + width**2 / 12
    assert hertz == pytest.approx(np.sqrt(G * length / 2 / inertia) / (2 * np.pi), rel=0.01)


@pytest.mark.parametrize(("hertz", "ratio"), [(1.0, 0.15), (2.0, 0.3), (3.0, 0.6)])
def test_step_response(solver, scene, hertz, ratio):
    scene.render.fps = 60
    armature = rod(90)
    turns = {5: (1, 0.03, 0, 0), 6: (1, 0, 0, 0)}
    key(armature, 'pose.bones["arm"].rotation_quaternion', turns)
    sinew.set_bones(
        armature, "arm", use_custom_motor=True, frequency=hertz, damping_ratio=ratio, max_force=50
    )
    assert ringing(swing(baked(armature))[8:], 60) == pytest.approx((hertz, ratio), rel=0.05)


def test_an_untouched_run_is_the_animation(solver):
    armature = person(40, "run")
    floor(top=0.02)
    source = play(armature)
    assert baked(armature).apart(source).max() < 0.002


def test_a_wall_stops_the_run(solver):
    armature = person(50, "run")
    floor()
    wall(-2.5)
    result = baked(armature, skin=True)
    assert -0.025 < -2.5 - result.skin[..., 1].min() < 0.01
    assert result.head("hips")[-1, 2] == pytest.approx(result.head("hips")[0, 2], abs=0.1)
    assert result.axis("spine")[-1, 2] > np.cos(np.radians(25))


def test_a_limb_gives_way_alone(solver):
    armature = person(60, "walk")
    source = play(armature, skin=True)
    face = source.skin[..., 0].max() - 0.06
    box((face, -3, 0), (face + 1, -1, 2))
    result = baked(armature, skin=True)
    assert result.apart(source, "hand.L").max() > 0.04
    assert result.apart(source, "hips", "foot.R").max() < 0.025


def test_a_limp_body_keeps_its_momentum_and_comes_to_rest(solver):
    armature = person(150, "run")
    floor()
    go_limp(armature, 10)
    result = baked(armature, skin=True)
    hips = result.head("hips")
    assert hips[9, 1] - hips[-1, 1] > 0.8
    assert hips[-1, 2] < 0.3
    assert result.skin[15:, :, 2].min() > -0.015
    assert np.abs(result.heads[-15:] - result.heads[-1]).max() < 0.005
    assert shots.knee_bends(result).min() > -10


def test_a_reachable_pin_holds(solver):
    armature = person(60, "sit")
    place = play(armature).head("hand.L")[0]
    handle = shots.empty(at=place)
    path = place + np.outer(1 - np.cos(np.arange(60) / 6), (0.02, 0.05, 0.04))
    key(handle, "location", dict(enumerate(path, 1)))
    sinew.set_bones(armature, "hips", mode="KEYFRAMED")
    sinew.set_bones(armature, "hand.L", mode="PINNED", pin_target=handle)
    assert np.linalg.norm(baked(armature).head("hand.L") - path, axis=1).max() < 0.002


def test_keyframed_bodies_follow_exactly_and_drag_the_rest(solver):
    armature = person(45, "run")
    source = play(armature)
    sinew.set_bones(armature, ["hips", "foot.L"], mode="KEYFRAMED")
    sinew.set_bones(armature, ["spine", "chest", "thigh.L", "shin.L"], looseness=0.8)
    result = baked(armature)
    assert result.apart(source, "hips", "foot.L").max() < 0.002
    assert result.apart(source, "head").max() > 0.01


def test_looseness_grows_steadily_and_does_not_sag(solver):
    armature = rod(60)
    armature.rotation_euler.x = np.pi / 2
    key(armature, "location", {15: (0, 0, 0), 27: (0.3, 0, 0)}, "BEZIER")
    source, deviations = play(armature), []
    for looseness in (0.1, 0.3, 0.6, 1):
        sinew.set_bones(armature, "arm", looseness=looseness)
        apart = 0.5 * np.linalg.norm(baked(armature).axis("arm") - source.axis("arm"), axis=1)
        assert apart[:12].max() < 0.001
        deviations.append(apart.max())
    assert deviations[0] > 0.002
    assert (np.diff(deviations) > 0.01).all()


def test_a_hit_sends_the_body_off_and_it_recovers(solver):
    armature = person(60)
    floor()
    source = play(armature)
    sinew.add_hit(armature, "chest", 10, (0, 1, 0), speed=4).sinew.hit.recovery = 0.6
    result = baked(armature)
    assert result.apart(source)[:10].max() < 0.002
    assert (result.head("head") - source.head("head"))[:, 1].max() > 0.05
    assert result.apart(source, "foot.L", "foot.R").max() < 0.01
    assert result.apart(source)[9 + 18 + 15 :].max() < 0.01


def test_a_moving_platform_carries_what_lies_on_it(solver):
    armature = person(150, at=(0, 0, 0.2))
    armature.sinew.strength, armature.rotation_euler.x = 0, -np.pi / 2
    platform = box((-4, -4, -0.3), (4, 4, 0))
    key(platform, "location", {100: (0, 0, -0.15), 150: (1, 0, 0.15)}, "BEZIER")
    crate = box((2, 2, 0), (2.4, 2.4, 0.4), is_prop=True)
    result = baked(armature, skin=True)
    hips, carried = result.head("hips"), play(crate.sinew.physics_rig).head("")
    assert carried[-1] - carried[99] == pytest.approx((1, 0, 0.3), abs=0.01)
    assert hips[-1] - hips[99] == pytest.approx((1, 0, 0.3), abs=0.1)  # it also rolls a little
    assert (result.skin[..., 2].min(1) - play(platform).heads[:, 0, 2] - 0.15)[10:].min() > -0.015


def test_a_moving_wall_pushes(solver):
    armature = person(45)
    pusher = wall(-0.5)
    key(pusher, "location", {5: pusher.location[:], 45: (0, 0.25, 1.5)})
    result = baked(armature, skin=True)
    face = play(pusher).heads[:, 0, 1] + 0.25
    assert (face - result.skin[..., 1].min(1)).max() < 0.015
    assert result.head("hips")[-1, 1] > 0.5
