"""Generated walkers of odd build, whose feet stand still while they are down."""

import math

import bpy
import numpy as np
from lookalikes import anatomy
from mathutils import Vector
from rigging import Part, add_armature, add_skin, key_shift, part, timing

import sinew
from sinew.addon.progress import finish
from sinew.addon.scene.read.reading import read_shot


def toddler():
    """Legs of 0.28 m under a head of 0.6 m."""

    def squashed(point):
        height = np.interp(point.z, (0, 0.08, 0.93, 1.58, 1.8), (0, 0.07, 0.35, 0.75, 1.35))
        return Vector((point.x * (0.6 if point.z > 1.2 else 1), point.y, height))

    parts = {
        role: Part(bone.parent, squashed(bone.head), squashed(bone.tail), bone.radius)
        for role, bone in anatomy().items()
    }
    parts["head"] = part("neck", parts["head"].head, parts["head"].tail, 0.3)
    return _walker("Toddler", parts, {"": (2, 0)}, stride=0.36, crouch=0.025)


def faun():
    """A biped whose legs have three segments."""
    parts = {role: bone for role, bone in anatomy().items() if role[:3] not in ("toe", "foo")}
    joints = [(0, 0.93), (-0.16, 0.62), (0.1, 0.32), (0.02, 0.06), (-0.13, 0.04)]
    _add_legs(parts, "hips", "", ("thigh", "shin", "cannon", "foot"), joints)
    return _walker("Faun", parts, {"": (3, 0)}, stride=0.9, crouch=0.03)


def hound():
    """Four legs, the hind ones of three segments."""
    parts = {
        "hips": part(None, (0, 0.4, 0.75), (0, 0.1, 0.75), 0.13),
        "spine": part("hips", (0, 0.1, 0.75), (0, -0.15, 0.75), 0.13),
        "chest": part("spine", (0, -0.15, 0.75), (0, -0.45, 0.78), 0.14),
        "neck": part("chest", (0, -0.45, 0.78), (0, -0.6, 0.95), 0.06),
        "head": part("neck", (0, -0.6, 0.95), (0, -0.85, 0.95), 0.09),
        "tail": part("hips", (0, 0.45, 0.78), (0, 0.8, 0.85), 0.03),
    }
    hind = [(0.35, 0.7), (0.24, 0.47), (0.43, 0.25), (0.37, 0.05), (0.27, 0.035)]
    front = [(-0.35, 0.68), (-0.27, 0.38), (-0.35, 0.05), (-0.45, 0.035)]
    _add_legs(parts, "hips", "", ("thigh", "shin", "cannon", "foot"), hind)
    _add_legs(parts, "chest", "front_", ("thigh", "shin", "foot"), front)
    return _walker("Hound", parts, {"": (3, 0), "front_": (2, 0.75)}, stride=0.6, crouch=0.04)


def raptor():
    """Two legs and two small arms, under a level back with a long tail."""
    parts = {
        "hips": part(None, (0, 0.15, 1), (0, -0.15, 1.02), 0.17),
        "spine": part("hips", (0, -0.15, 1.02), (0, -0.4, 1.05), 0.17),
        "chest": part("spine", (0, -0.4, 1.05), (0, -0.6, 1.1), 0.14),
        "neck": part("chest", (0, -0.6, 1.1), (0, -0.75, 1.35), 0.07),
        "head": part("neck", (0, -0.75, 1.35), (0, -1.05, 1.35), 0.09),
        "tail1": part("hips", (0, 0.15, 1), (0, 0.6, 1.02), 0.12),
        "tail2": part("tail1", (0, 0.6, 1.02), (0, 1.05, 1.02), 0.08),
        "tail3": part("tail2", (0, 1.05, 1.02), (0, 1.5, 1.0), 0.04),
    }
    leg = [(0, 0.93), (-0.2, 0.62), (0.08, 0.32), (-0.02, 0.06), (-0.2, 0.04)]
    arm = [(-0.5, 1), (-0.45, 0.8), (-0.62, 0.72), (-0.7, 0.66)]
    _add_legs(parts, "hips", "", ("thigh", "shin", "cannon", "foot"), leg)
    _add_legs(parts, "chest", "arm_", ("upper", "fore", "hand"), arm)
    return _walker("Raptor", parts, {"": (3, 0)}, stride=0.9, crouch=0.03)


def shot_of(armature, reflexes=False):
    """Set `armature` up, and read the scene. Returns its Character and the Shot."""
    sinew.setup(armature, reflexes=reflexes, falls=False)
    shot = finish(read_shot(bpy.context.scene, math.inf)).shot
    return shot.characters[0], shot


def _add_legs(parts, parent, prefix, roles, joints):
    for side, x in ((".L", 0.1), (".R", -0.1)):
        above = parent
        for role, head, tail in zip(roles, joints, joints[1:], strict=False):
            radius = 0.06 if role == "thigh" else 0.04
            parts[prefix + role + side] = part(above, (x, *head), (x, *tail), radius)
            above = prefix + role + side


def _walker(name, parts, pairs, stride, crouch):
    """One `stride` a second along -Y. `pairs` are by prefix: their segments, and their phase."""
    feet = {
        f"{prefix}foot{side}": (segments, phase + lag)
        for prefix, (segments, phase) in pairs.items()
        for side, lag in ((".L", 0), (".R", 0.5))
    }
    goals = {f"goal_{foot}": part(None, parts[foot].head, parts[foot].tail) for foot in feet}
    armature = add_armature(name, parts | goals)
    add_skin(armature, parts)
    cycles = np.array(timing()[1]) / math.tau
    key_shift(armature, "hips", [(0, -stride * cycle, -crouch) for cycle in cycles])
    for foot, (segments, phase) in feet.items():
        done, share = np.divmod(cycles + phase, 1)
        swing = np.clip((share - 0.6) / 0.4, 0, 1)
        ahead = stride * (done + swing**2 * (3 - 2 * swing) - phase + 0.3)
        lifts = 0.1 * stride * np.sin(math.pi * swing) ** 2
        key_shift(armature, f"goal_{foot}", np.stack([0 * ahead, -ahead, lifts], 1))
        bone = armature.pose.bones[foot]
        for rule in (bone.parent.constraints.new("IK"), bone.constraints.new("COPY_ROTATION")):
            rule.target, rule.subtarget = armature, f"goal_{foot}"
        bone.parent.constraints[0].chain_count = segments
    bpy.context.scene.frame_set(bpy.context.scene.frame_start)
    return armature
