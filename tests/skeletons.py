"""Seeded rigs whose true limbs are known: any proportions, twist bones and accessories."""

import math
import random
from dataclasses import dataclass

import bpy
from mathutils import Matrix, Quaternion, Vector
from rigging import Part, add_armature, add_skin, carry, key_shift, key_turn, timing

BUILDS = ("person", "person", "cartoon", "faun", "dinosaur", "quadruped")
EXTRAS = ("pouch", "skirt", "cape", "pigtails", "tail", "sword", "backpack", "fingers", "toes")
SIDES = ((".L", 1), (".R", -1))


@dataclass
class Truth:
    """Names of bones: the segments and the end of each limb, left then right."""

    legs: list
    arms: list
    forward: Vector


class _Rig:
    def __init__(self, dice):
        self.dice, self.parts = dice, {}

    def line(self, names, parent, points, radii):
        for name, head, tail, radius in zip(names, points, points[1:], radii, strict=False):
            self.parts[name], parent = Part(parent, Vector(head), Vector(tail), radius), name

    def strand(self, name, parent, start, step, count, radius):
        points = [Vector(start) + Vector(step) * at for at in range(count + 1)]
        self.line([f"{name}{at}" for at in range(count)], parent, points, [radius] * count)

    def pair(self, names, parent, points, radii):
        for side, x in SIDES:
            mirrored = [(x * point[0], *point[1:]) for point in points]
            above = parent + side if parent + side in self.parts else parent
            self.line([name + side for name in names], above, mirrored, radii)
        return [[name + side for name in names] for side, _ in SIDES]

    def twist(self, name, share, is_in_line):
        """Gives the far part of a bone to a twist bone, in the limb's line or beside it."""
        parts, twist = {}, f"twist_{name}"
        for own, bone in self.parts.items():
            parent = twist if is_in_line and bone.parent == name else bone.parent
            middle = bone.head.lerp(bone.tail, share) if own == name else bone.tail
            parts[own] = Part(parent, bone.head, middle, bone.radius)
            if own == name:
                parts[twist] = Part(name, middle, bone.tail, bone.radius)
        self.parts = parts


def generated(seed, build=None, extras=None, is_bare=None, clip=None):
    """An armature in the current scene, and its `Truth`. What is not given is left to `seed`."""
    dice = random.Random(seed)
    chosen = dice.choice(BUILDS), [extra for extra in EXTRAS if dice.random() < 0.3]
    build, extras = build or chosen[0], chosen[1] if extras is None else extras
    rig, bare = _Rig(dice), dice.random() < 0.2
    legs, arms = (_animal if build in ("dinosaur", "quadruped") else _biped)(rig, build, extras)
    twists, share = dice.choice([None, None, True, False]), dice.choice([0.5, 0.5, 0.6])
    for limb in (legs + arms) * (twists is not None and build == "person"):
        for name in limb[:2]:
            rig.twist(name, share, twists)
    has_root, has_loose_feet = dice.random() < 0.5, dice.random() < 0.2 and build == "person"
    parts = {"root": Part(None, Vector(), Vector((0, 0.2, 0)))} if has_root else {}
    for name, bone in rig.parts.items():
        is_loose = has_loose_feet and has_root and twists is None and name.startswith("foot")
        parent = "root" if has_root and (is_loose or not bone.parent) else bone.parent
        parts[name] = Part(parent, bone.head, bone.tail, bone.radius)
    turn = Matrix.Rotation(dice.choice([0, 0, math.pi, dice.uniform(-3, 3)]), 4, "Z")
    place = turn @ Matrix.Scale(dice.choice([1, 1, 0.3, 20]), 4)
    scale = place.median_scale
    parts = {
        n: Part(p.parent, place @ p.head, place @ p.tail, p.radius * scale)
        for n, p in parts.items()
    }
    own = dice.choice([None, Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)])
    armature = add_armature("Generated", parts, place=own)
    if not (bare if is_bare is None else is_bare):
        add_skin(armature, parts)
        if "sword" in extras and arms and not own:
            hand = parts[arms[0][-1]]
            shield = Part(None, hand.head, hand.head + Vector((0, 0, 0.1 * scale)), 0.35 * scale)
            carry(armature, arms[0][-1], "Shield", shield)
    _animate(armature, clip or dice.choice(["still", "walk", "lie"]), legs, arms, turn, scale)
    return armature, Truth(legs, arms, turn.to_3x3() @ Vector((0, -1, 0)))


def _biped(rig, build, extras):
    between, is_cartoon = rig.dice.uniform, build == "cartoon"
    leg = between(0.22, 0.4) if is_cartoon else between(0.7, 1.05)
    ankle, wide, bend = between(0.05, 0.1), between(0.07, 0.13), rig.dice.choice([0, 0.01, 0.04])
    hips, back = leg + ankle, between(0.35, 0.6)
    top, head = hips + back, between(0.25, 0.4) if is_cartoon else between(0.08, 0.12)
    heights = (
        hips + 0.03,
        hips + back / 3,
        hips + back / 1.5,
        top,
        top + 0.08,
        top + 0.08 + 2 * head,
    )
    spine = [(0, 0, height) for height in heights]
    rig.line(
        ["hips", "spine", "chest", "neck", "head"], None, spine, [0.13, 0.12, 0.14, 0.045, head]
    )
    knee, foot = rig.dice.choice([0.5, between(0.45, 0.55)]), between(0.1, 0.16)
    joints = [(wide, 0, hips), (wide, -bend * leg, ankle + leg * knee), (wide, 0, ankle)]
    names, thin = ["thigh", "shin", "foot"], between(0.3, 1) if is_cartoon else 1
    if build == "faun":
        joints[1:2] = (wide, -0.18 * leg, ankle + 0.64 * leg), (wide, 0.1 * leg, ankle + 0.3 * leg)
        names.insert(2, "cannon")
    radii = [0.07 * thin, *[0.05 * thin] * (len(names) - 2), 0.035 * thin]
    legs = rig.pair(names, "hips", [*joints, (wide, -foot, 0.035)], radii)
    if "toes" in extras:
        rig.pair(["toe"], "foot", [(wide, -foot, 0.035), (wide, -foot - 0.06, 0.035)], [0.03])

    droop, upper = (
        rig.dice.choice([0, 0, 0.8, 1.3]),
        between(0.17, 0.24) if is_cartoon else between(0.25, 0.33),
    )
    lower, hand = upper * rig.dice.choice([1, between(0.8, 1.05)]), between(0.07, 0.13)
    way, shoulder = (
        Vector((math.cos(droop), 0, -math.sin(droop))),
        Vector((between(0.16, 0.24), 0, top - 0.05)),
    )
    has_collar = rig.dice.random() < 0.7
    if has_collar:
        rig.pair(["collar"], "chest", [(0.03, 0, top - 0.05), shoulder], [0.045])
    joints = [shoulder + way * reach for reach in (0, upper, upper + lower, upper + lower + hand)]
    joints[1].y += bend * upper
    arms = rig.pair(
        ["arm", "forearm", "hand"],
        "collar" if has_collar else "chest",
        joints,
        [0.045, 0.037, 0.03],
    )
    for finger in range(4 * ("fingers" in extras)):
        start = joints[3] + Vector((0, 0.02 * finger - 0.03, 0))
        names = [f"finger{finger}_{joint}" for joint in range(3)]
        rig.pair(names, "hand", [start + way * 0.03 * joint for joint in range(4)], [0.008] * 3)
    if "sword" in extras:
        grip = joints[2].lerp(joints[3], 0.7) * Vector((-1, 1, 1))
        rig.line(["sword"], "hand.R", [grip, grip + Vector((0, -1.2, 0))], [0.07])
    if "pouch" in extras:
        rig.strand("pouch", "thigh.L", (wide + 0.09, 0, hips - 0.2 * leg), (0, 0, -0.12), 1, 0.06)
    if "skirt" in extras:
        count, length, on_thighs = (
            rig.dice.choice([2, 3, 4]),
            between(0.4, 1) * leg,
            rig.dice.random() < 0.3,
        )
        for panel in range(6):
            out = Vector((math.cos(panel * math.tau / 6), math.sin(panel * math.tau / 6), 0))
            parent = "thigh" + (".L" if out.x > 0 else ".R") if on_thighs else "hips"
            start, step = (
                out * 0.2 + Vector((0, 0, hips)),
                (out * 0.2 - Vector((0, 0, 1))) * length / count,
            )
            rig.strand(f"skirt{panel}_", parent, start, step, count, 0.04)
    for side, x in SIDES:
        if "cape" in extras:
            rig.strand(
                f"cape{side}", "chest", (0.1 * x, 0.16, top - 0.03), (0, 0.03, -top / 5), 4, 0.05
            )
        if "pigtails" in extras:
            rig.strand(
                f"hair{side}",
                "head",
                (head * x, 0.05, top + 0.08 + head),
                (0.04 * x, 0.03, -0.18),
                3,
                0.04,
            )
    if "tail" in extras:
        rig.strand("tail", "hips", (0, 0.12, hips), (0, 0.17, between(-0.2, 0.2) * leg), 4, 0.04)
    if "backpack" in extras:
        rig.strand("pack", "chest", (0, 0.28, top - 0.05), (0, 0, -0.2), 2, 0.16)
    return legs, arms


def _animal(rig, build, extras):
    """With a level back and a tail. A dinosaur stands on its hind legs."""
    between = rig.dice.uniform
    high, long = between(0.5, 1.2), between(0.7, 1.2)
    spine = [(0, -long * share, high + 0.05) for share in (-0.1, 0.25, 0.6, 1)]
    spine += [(0, -long - 0.25, high + between(0.1, 0.4))]
    spine += [Vector(spine[-1]) + Vector((0, -0.35, -0.05))]
    rig.line(
        ["hips", "spine", "chest", "neck", "head"], None, spine, [0.16, 0.16, 0.17, 0.07, 0.11]
    )
    is_dinosaur = build == "dinosaur"
    step = (0, long * between(0.2, 0.4), -0.02)
    rig.strand("tail", "hips", (0, 0.15 * long, high), step, 4, 0.11 if is_dinosaur else 0.03)
    shape = (0, 1), (-0.16, 0.66), (0.1, 0.33), (0.03, 0.06), (-0.14, 0.035)
    joints = [(0.13, y * high, z * high) for y, z in shape]
    legs = rig.pair(["thigh", "shin", "cannon", "foot"], "hips", joints, [0.08, 0.05, 0.04, 0.035])
    if "pouch" in extras:
        rig.strand("saddlebag", "thigh.L", (0.24, 0, 0.9 * high), (0, 0, -0.15), 1, 0.06)
    if "pigtails" in extras:
        ear = Vector(spine[-2]) + Vector((0.07, 0, 0.08))
        rig.pair(
            ["ear", "ear_tip"],
            "head",
            [ear + Vector((0.04, 0, 0.12)) * at for at in range(3)],
            [0.03] * 2,
        )
    y = -0.9 * long
    if is_dinosaur:
        shape = (0, 1), (0.04, 0.84), (-0.08, 0.74), (-0.13, 0.71)
        joints = [(0.15, y + ahead * high, z * high) for ahead, z in shape]
        return legs, rig.pair(["arm", "forearm", "hand"], "chest", joints, [0.035, 0.03, 0.025])
    shape = (0, 0.98), (0.08, 0.54), (0, 0.07), (-0.14, 0.035)
    joints = [(0.12, y + ahead * high, z * high) for ahead, z in shape]
    return legs + rig.pair(["foreleg", "foreshin", "paw"], "chest", joints, [0.06, 0.04, 0.035]), []


def _animate(armature, clip, legs, arms, turn, scale):
    left, phases = turn.col[0].xyz, timing()[1]
    if clip == "lie":
        key_turn(armature, "hips", [Quaternion(left, 1.5)] * len(phases))
    if clip == "walk":
        key_shift(
            armature, "hips", [turn.to_3x3() @ Vector((0, -0.1 * scale * p, 0)) for p in phases]
        )
        for place, limb in enumerate(legs + arms):
            key_turn(
                armature,
                limb[0],
                [Quaternion(left, 0.4 * math.sin(p + math.pi * place)) for p in phases],
            )
    for foot, shin in ((limb[-1], limb[-2]) for limb in legs):
        if armature.pose.bones[foot].parent.name == "root":
            rule = armature.pose.bones[foot].constraints.new("ARMATURE").targets.new()
            rule.target, rule.subtarget = armature, shin
    bpy.context.scene.frame_set(bpy.context.scene.frame_start)
