"""Rigs and clips that are hard to fit: they jump, grow, have no skin, or have very many bones."""

import tracemalloc

import bpy
import lookalikes
import numpy as np
import pytest
import shots
from mathutils import Quaternion
from playback import frames_of, gap, joints, meshes_of, physics_rig_of, skin
from rigging import add_armature, key_turn, part
from shots import floor, wall

import sinew
from sinew.addon.scene.check.limits import MAX_BONES
from sinew.addon.scene.curves import write_keys

TAIL = [f"tail{link}" for link in range(4)]


def tailed():
    parts = lookalikes.anatomy()
    for link, name in enumerate(TAIL):
        ends = [(0, 0.12 + 0.2 * end, 0.98) for end in (link, link + 1)]
        parts[name] = part(TAIL[link - 1] if link else "hips", *ends, 0.04)
    return lookalikes.character("Tailed", parts)


def repeating(scene, jump, speed=0.0):
    """Walks on, and is `jump` metres further back every 15 frames."""
    scene.frame_end, armature = 40, tailed()
    frames = np.array(frames_of(scene))
    way = jump * ((frames - 1) // 15) - speed * frames / 30
    write_keys(armature, "location", frames, np.outer(way, (0.6, 0.8, 0)))
    sinew.setup(armature, reflexes=False)
    sinew.set_bones(armature, TAIL, looseness=0.7)
    return armature


def tail_swing(armature):
    """Degrees from the animation, at most."""
    rigs = armature, armature.sinew.physics_rig
    ways = [np.diff(joints(rig, TAIL[::3]), axis=1)[:, 0] for rig in rigs]
    first, second = (way / np.linalg.norm(way, axis=1, keepdims=True) for way in ways)
    return np.degrees(np.arccos((first * second).sum(1).min()))


@pytest.mark.parametrize(("jump", "speed"), [(0.15, 0), (0.3, 6), (0.7, 0)])
def test_a_clip_that_jumps_back_does_not_fling_a_tail(scene, jump, speed):
    armature = repeating(scene, jump, speed)
    assert not sinew.bake(scene).warnings
    assert 0.1 < tail_swing(armature) < 10


def test_a_jump_back_does_not_put_a_blocked_character_through_the_wall(scene):
    armature = repeating(scene, 0.2, speed=1)
    wall(-0.5)
    sinew.bake(scene)
    assert skin(armature.sinew.physics_rig)[..., 1].min() > -0.51


def test_a_jump_that_has_to_be_followed_is_named(scene):
    repeating(scene, 0.5)
    floor()
    shots.box((-0.1, -0.7, 0), (0.1, -0.5, 0.2), is_prop=True)
    (warning,) = (w for w in sinew.bake(scene).warnings if "jumps by" in w.text)
    assert warning.frame in (16, 31) and warning.value == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("steps", "is_pop"), [([19, 34, 11, -6, -58, 0, 11, 41, -24], False), ([2, 58, 2, 2], True)]
)
def test_a_runners_knee_is_no_jump(scene, steps, is_pop):
    scene.frame_end = len(steps) + 1
    armature = lookalikes.humanoid()
    turns = [Quaternion((1, 0, 0), angle) for angle in np.radians(np.cumsum([10, *steps]))]
    key_turn(armature, "shin.L", turns)
    sinew.setup(armature, reflexes=False)
    assert bool(sinew.bake(scene).warnings) == is_pop


@pytest.mark.parametrize("kind", ["pelvis", "two roots", "controls"])
def test_a_root_on_the_floor_of_a_bare_skeleton_gets_no_body(scene, kind):
    scene.frame_end, spot = 40, ((0, 0, 0), (0, 0.2, 0))
    body, stand = lookalikes.anatomy(), {"root": part(None, *spot)}
    if kind == "pelvis":
        body = {"hips": body["hips"], "pelvis": part("hips", (0, 0, 0.95), (0, 0, 0.9))} | body
        for thigh in ("thigh.L", "thigh.R"):
            body[thigh] = part("pelvis", body[thigh].head, body[thigh].tail)
    elif kind == "two roots":
        stand["motion"] = part("root", *spot)
    else:
        stand = {"ik": part(None, *spot), "ik hand": part("ik", (0.7, 0, 1.4), (1, 0, 1.4))} | stand
    body["hips"] = part(list(stand)[-1], body["hips"].head, body["hips"].tail)
    armature = add_armature("Bare", stand | body)
    floor()
    armature.sinew.strength = 0
    heights = joints(physics_rig_of(armature), ["head"])[:, 0, 2]
    assert not any(armature.pose.bones[name].sinew.is_body for name in stand)
    assert heights.max() < heights[0] + 0.03 and heights[-1] < 0.8


@pytest.mark.parametrize(
    "scales", [{1: 0.001, 12: 1}, {20: 0.001, 24: 1.2, 26: 1}, {10: 1, 20: 0.001}]
)
def test_a_character_that_grows_or_shrinks_over_a_floor_is_untouched(scene, solver, scales):
    scene.frame_end = 36
    armature = lookalikes.humanoid()
    shots.key(armature, "scale", {frame: (scale,) * 3 for frame, scale in scales.items()})
    floor()
    sinew.setup(armature, reflexes=False)
    assert not sinew.bake(scene).warnings
    error = gap(skin(armature.sinew.physics_rig), skin(armature))
    assert error < 0.002


def test_once_grown_it_has_shapes_of_its_full_size(scene):
    scene.frame_end = 45
    armature = lookalikes.humanoid()
    shots.key(armature, "scale", {1: (0.001,) * 3, 12: (1, 1, 1)})
    floor()
    wall(-1.1)
    assert -1.11 < skin(physics_rig_of(armature))[..., 1].min() < -1.075


def bristly(count, is_skinned=True):
    """A human with `count` more bones, half of which have no parent."""
    parts = lookalikes.anatomy()
    for index, way in enumerate(np.random.default_rng(0).normal(0, 0.05, (count, 3))):
        ends = [(0, 0, 1.7) + way * reach for reach in (1, 1.2)]
        parts[f"bristle{index}"] = part("head" if index % 2 else None, *ends, 0.002)
    armature = lookalikes.character("Bristly", parts)
    if not is_skinned:
        bpy.data.objects.remove(meshes_of(armature)[0])
    return armature


@pytest.mark.slow
@pytest.mark.parametrize("is_skinned", [True, False])
def test_the_memory_of_set_up_is_linear_in_the_bones(scene, is_skinned):
    scene.frame_end, peaks = 13, []
    for count in (150, 600):
        armature = bristly(count, is_skinned)
        tracemalloc.start()
        sinew.setup(armature, reflexes=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 4.5 * peaks[0]


def test_too_many_bones_and_none_are_refused(scene):
    armature = lookalikes.chain(2)
    sinew.setup(armature, reflexes=False)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for bone in list(bones):
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    for work in (sinew.bake, lambda: sinew.setup(armature)):
        with pytest.raises(sinew.SinewError, match='"Chain" has no bones'):
            work()
    bpy.ops.object.mode_set(mode="EDIT")
    for index in range(MAX_BONES + 1):
        armature.data.edit_bones.new(str(index)).tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    with pytest.raises(sinew.SinewError, match='"Chain" has 5,001 bones, and the limit is 5,000'):
        sinew.setup(armature, reflexes=False)


@pytest.mark.parametrize("share", [0.15, 0.3])
def test_skin_that_two_bones_share_stays_out_of_the_floor(scene, share):
    """A slanting chain is lowered until the floor has bent its second link up."""
    scene.frame_end, armature = 40, lookalikes.chain(2, length=0.5)
    first, second = meshes_of(armature)[0].vertex_groups
    first.add(range(48, 80), share, "REPLACE")
    second.add(range(48, 80), 1 - share, "REPLACE")
    armature.rotation_euler.y = 0.5
    shots.key(armature, "location", {1: (0, 0, 0), 25: (0, 0, -0.52)})
    floor()
    sinew.setup(armature, reflexes=False)
    sinew.set_bones(armature, "link1", strength=0)
    assert -0.01 < skin(physics_rig_of(armature), [40])[..., 2].min() < 0.025
