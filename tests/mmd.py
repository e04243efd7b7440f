"""A stand-in for a MikuMikuDance model, as its importer rigs one."""

import math

import bpy
import lookalikes
from rigging import STRIDE_SECONDS, add_armature, add_skin, key_shift, part, timing


def mmd(hinged=True):
    """The upper and lower body meet at the waist, and can only turn there.

    They hang on a centre bone at the height of the knees, which has no skin. The legs are on IK
    without poles, and a second IK aims each foot at its toe. `hinged` knees bend on one axis only.
    """
    parts = {
        "master": part(None, (0, 0, 0), (0, 0, 0.1)),
        "centre": part("master", (0, 0, 0.64), (0, 0, 0.1)),
    }
    parts |= lookalikes.anatomy()
    parts["hips"] = part("centre", (0, 0, 1.1), (0, 0, 0.93), 0.13)
    parts["spine"] = part("centre", (0, 0, 1.1), (0, 0, 1.27), 0.12)
    for side in (".L", ".R"):
        ankle, toe = parts["foot" + side].head, parts["toe" + side].head
        parts["leg_ik" + side] = part("master", ankle, (ankle.x, 0.1, ankle.z))
        parts["toe_ik" + side] = part("leg_ik" + side, toe, (toe.x, toe.y, -0.05))
    armature = add_armature("Miku", parts)
    add_skin(armature, parts)
    bones = armature.pose.bones
    for name, bone in parts.items():
        bones[name].lock_location = [bool(bone.radius)] * 3
    frames, phases = timing()
    pace = lookalikes.SPEED * STRIDE_SECONDS / math.tau
    key_shift(armature, "centre", [(0, -pace * p, -0.06) for p in phases])
    for side, sign in ((".L", 1), (".R", -1)):
        for tip, target, count in (("shin", "leg_ik", 2), ("foot", "toe_ik", 1)):
            rule = bones[tip + side].constraints.new("IK")
            rule.target, rule.subtarget, rule.chain_count = armature, target + side, count
        knee = bones["shin" + side]
        knee.use_ik_limit_x = knee.use_ik_limit_y = knee.use_ik_limit_z = hinged
        knee.ik_min_x = knee.ik_min_y = knee.ik_max_y = knee.ik_min_z = knee.ik_max_z = 0
        swings = [(p, sign * math.sin(p), max(0, sign * math.cos(p))) for p in phases]
        steps = [(0, -pace * (p + swing), 0.1 * lift**2) for p, swing, lift in swings]
        key_shift(armature, "leg_ik" + side, steps)
    bpy.context.scene.frame_set(frames[0])
    return armature
