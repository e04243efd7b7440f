"""A back, a neck and hips that bend far forward and little backward, found without names."""

import bpy
import creatures
import lookalikes
import numpy as np
import pytest
import shots
from mathutils import Matrix, Vector
from rigging import Part, add_armature, add_skin, part

import sinew

BACK, NECK, TAIL = ["spine", "chest"], ["neck", "head"], ["tail0", "tail1", "tail2"]


def rig(parts, turn=Matrix.Identity(3)):  # noqa: B008
    """Set up, with no animation, and with its rest pose turned."""
    bpy.context.scene.frame_end = 2
    parts = {n: Part(p.parent, turn @ p.head, turn @ p.tail, p.radius) for n, p in parts.items()}
    armature = add_armature("Rig", parts)
    add_skin(armature, parts)
    sinew.setup(armature, reflexes=False)
    return armature


def line(names, parent, start, step, radius):
    points = [Vector(start) + Vector(step) * index for index in range(len(names) + 1)]
    parents = [parent, *names]
    return {name: part(parents[i], *points[i : i + 2], radius) for i, name in enumerate(names)}


def quadruped():
    """Its tail is as long as its back."""
    parts = {"hips": part(None, (0, 0.4, 0.8), (0, 0.2, 0.8), 0.15)}
    parts |= line(BACK, "hips", (0, 0.2, 0.8), (0, -0.3, 0), 0.15)
    parts |= line(["neck"], "chest", (0, -0.4, 0.8), (0, -0.2, 0.2), 0.06)
    parts |= line(["head"], "neck", (0, -0.6, 1), (0, -0.3, 0), 0.1)
    parts |= line(TAIL, "hips", (0, 0.5, 0.8), (0, 0.25, 0.15), 0.04)
    for girdle, y in (("hips", 0.35), ("chest", -0.3)):
        for x in (0.15, -0.15):
            upper, lower, paw = (f"{girdle} {x} {name}" for name in ("upper", "lower", "paw"))
            parts |= line([upper], girdle, (x, y, 0.75), (0, 0.08, -0.35), 0.05)
            parts |= line([lower], upper, (x, y + 0.08, 0.4), (0, -0.08, -0.35), 0.05)
            parts |= line([paw], lower, (x, y, 0.05), (0, -0.15, 0), 0.05)
    return parts


def bends(armature, names, axis):
    """Degrees by which the bones together may turn about `axis` in the world, and against it."""
    total = np.zeros(2)
    for name in names:
        bone = armature.pose.bones[name]
        own = bone.sinew
        across = (bone.bone.matrix_local.to_3x3() @ own.joint_rotation.to_matrix()).col[0]
        assert own.is_body and own.joint == "BALL" and abs(across.dot(axis)) > 0.95
        total += (own.bend_max, -own.bend_min)[:: 1 if across.dot(axis) > 0 else -1]
    return np.degrees(total)


@pytest.mark.parametrize(("heading", "lean"), [(0, 0), (2, 0), (np.pi, 0), (0, -0.8)])
@pytest.mark.parametrize("build", [lookalikes.anatomy, quadruped])
def test_back_and_neck_bend_far_forward_and_little_backward(scene, build, heading, lean):
    turn = Matrix.Rotation(heading, 3, "Z") @ Matrix.Rotation(lean * (build != quadruped), 3, "X")
    armature = rig(build(), turn)
    assert bends(armature, BACK, turn.col[0]) == pytest.approx((70, 15), abs=0.1)
    assert bends(armature, NECK, turn.col[0]) == pytest.approx((45, 25), abs=0.1)


def test_a_tail_and_hair_are_no_spine(scene):
    parts = quadruped() | line(["crest"], "head", (0, -0.7, 1.1), (0, -0.1, 0.3), 0.04)
    armature = rig(parts)
    for name in [*TAIL, "crest"]:
        assert bends(armature, [name], (1, 0, 0)) == pytest.approx((30, 30), abs=0.1)


def test_hips_that_hang_from_the_chest_stoop_the_same_way(scene):
    parts = lookalikes.anatomy()
    for name, parent in (("hips", "spine"), ("spine", "chest"), ("chest", None)):
        bone = parts.pop(name)
        parts = {name: part(parent, bone.tail, bone.head, bone.radius)} | parts
    assert bends(rig(parts), ["spine", "hips"], (1, 0, 0)) == pytest.approx((15, 70), abs=0.1)


def test_arms_that_hang_low_are_no_legs(scene):
    parts = lookalikes.anatomy()
    for side, x in ((".L", 0.3), (".R", -0.3)):
        arm = [name + side for name in ("arm", "forearm", "hand")]
        parts |= line(arm[:1], "shoulder" + side, (x, 0, 1.44), (0, 0.03, -0.5), 0.04)
        parts |= line(arm[1:], arm[0], (x, 0.03, 0.94), (0, -0.02, -0.35), 0.04)
    armature = rig(parts)
    assert bends(armature, ["thigh.L"], (1, 0, 0)) == pytest.approx((15, 120), abs=0.1)
    assert bends(armature, ["arm.L"], (1, 0, 0)) == pytest.approx((55, 100), abs=0.1)


def test_a_short_leg_has_its_hinge_at_the_knee(scene):
    scene.frame_end = 10
    sinew.setup(armature := creatures.toddler())
    kinds = [armature.pose.bones[name].sinew.joint for name in ("thigh.L", "shin.L", "foot.L")]
    assert kinds == ["BALL", "HINGE", "BALL"]


def test_shot_in_the_chest_it_does_not_fold_into_a_hoop(solver):
    armature = shots.person(40)
    shots.floor()
    shots.go_limp(armature, 4)
    sinew.add_hit(armature, "chest", 3, (0, 1, 0), speed=4)
    result = shots.baked(armature)
    across, hips, head = result.axis("hips", 0), result.axis("hips"), result.axis("head")
    stoop = np.arctan2((np.cross(hips, head) * across).sum(1), (hips * head).sum(1))
    assert result.head("head")[-1, 2] < 0.4
    assert np.degrees(stoop * np.sign(across[0, 0])).min() > -55
