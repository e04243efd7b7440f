"""Generated stand-ins for the rigs that users bring most often.

Each builder adds a skinned character about 1.8 m tall to the current scene, standing on z = 0 and
walking along -Y over the scene's frame range, and returns its armature.
"""

import math
import random

import bpy
from mathutils import Matrix, Quaternion, Vector
from rigging import (
    STRIDE_SECONDS,
    Part,
    add_armature,
    add_skin,
    carry,
    key_shift,
    key_turn,
    part,
    timing,
)

from sinew.addon.scene.curves import assign, write_keys

SPEED = 1.0


def anatomy(fingers=False):
    """A T-posed human facing -Y, by role."""
    parts = {
        "hips": part(None, (0, 0, 0.96), (0, 0, 1.1), 0.13),
        "spine": part("hips", (0, 0, 1.1), (0, 0, 1.27), 0.12),
        "chest": part("spine", (0, 0, 1.27), (0, 0, 1.48), 0.13),
        "neck": part("chest", (0, 0, 1.48), (0, 0, 1.58), 0.045),
        "head": part("neck", (0, 0, 1.58), (0, 0, 1.8), 0.09),
    }
    limbs = [
        ("shoulder", "chest", (0.04, 0, 1.44), (0.19, 0, 1.44), 0.045),
        ("arm", "shoulder", (0.19, 0, 1.44), (0.47, 0.015, 1.44), 0.045),
        ("forearm", "arm", (0.47, 0.015, 1.44), (0.73, 0, 1.44), 0.037),
        ("hand", "forearm", (0.73, 0, 1.44), (0.82, 0, 1.44), 0.03),
        ("thigh", "hips", (0.1, 0, 0.93), (0.1, -0.02, 0.51), 0.07),
        ("shin", "thigh", (0.1, -0.02, 0.51), (0.1, 0.01, 0.08), 0.05),
        ("foot", "shin", (0.1, 0.01, 0.08), (0.1, -0.12, 0.035), 0.035),
        ("toe", "foot", (0.1, -0.12, 0.035), (0.1, -0.19, 0.035), 0.035),
    ]
    for finger, y in (("index", -0.02), ("middle", 0.0), ("ring", 0.02)) if fingers else ():
        for joint, x in enumerate((0.82, 0.85, 0.88), 1):
            parent = f"{finger}{joint - 1}" if joint > 1 else "hand"
            limbs.append((f"{finger}{joint}", parent, (x, y, 1.44), (x + 0.03, y, 1.44), 0.008))
    for side, flip in ((".L", Vector((1, 1, 1))), (".R", Vector((-1, 1, 1)))):
        for role, parent, head, tail, radius in limbs:
            parent = parent if parent in ("hips", "chest") else parent + side
            parts[role + side] = Part(parent, Vector(head) * flip, Vector(tail) * flip, radius)
    return parts


def humanoid(name="Human", rename=str):
    """A tidy rig with nothing odd about it."""
    return character(name, anatomy(), rename)


def chain(count, name="Chain", length=0.3):
    """Skinned bones `link0`, `link1`, ... along +X at a height of 1 m, with no animation."""
    parts = {
        f"link{i}": part(
            f"link{i - 1}" if i else None, (i * length, 0, 1), ((i + 1) * length, 0, 1), 0.04
        )
        for i in range(count)
    }
    armature = add_armature(name, parts)
    add_skin(armature, parts)
    return armature


def twisting_arm():
    """A chain whose last bone rolls by 2 radians, and whose middle one copies half of that."""
    armature = chain(3)
    frames, _ = timing()
    rolls = [Quaternion((0, 1, 0), 2 * row / len(frames)) for row in range(len(frames))]
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    bones["link2"].use_connect, bones["link2"].parent = False, bones["link0"]
    bpy.ops.object.mode_set(mode="OBJECT")
    write_keys(armature, 'pose.bones["link2"].rotation_quaternion', frames, rolls)
    rule = armature.pose.bones["link1"].constraints.new("COPY_ROTATION")
    rule.target, rule.subtarget, rule.influence = armature, "link2", 0.5
    return armature


def spinner(axis, turn):
    """A chain whose first bone is keyed in Euler angles, by `turn` radians about one axis."""
    armature = chain(2)
    frames, _ = timing()
    armature.pose.bones["link0"].rotation_mode = "XYZ"
    ends = [(0.2, 0, 0.1), Vector((0.2, 0, 0.1)) + turn * Matrix.Identity(3)[axis]]
    write_keys(armature, 'pose.bones["link0"].rotation_euler', (frames[0], frames[-1]), ends)
    return armature


def mixamo():
    """Centimetres under a turned object, tails anywhere, fingers, and keyed leg translation."""
    words = {"arm": "Arm", "forearm": "ForeArm", "thigh": "UpLeg", "shin": "Leg", "toe": "ToeBase"}

    def rename(role):
        role, _, side = role.partition(".")
        side = {"L": "Left", "R": "Right", "": ""}[side]
        return f"mixamorig:{side}{words.get(role, role.title())}"

    dice = random.Random(1)

    def tail(bone):
        direction = Vector([dice.gauss(0, 1) for _ in range(3)]).normalized()
        return bone.head + direction * dice.choice((0.1, 8.0, 44.0))

    place = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    armature = character("Armature", anatomy(fingers=True), rename, tail, place)
    frames, phases = timing()
    for role in ("thigh.L", "thigh.R", "shin.L", "shin.R"):
        path = armature.pose.bones[rename(role)].path_from_id("location")
        write_keys(armature, path, frames, [(0.2 * math.sin(p), 0.3, 0) for p in phases])
    return armature


def unreal():
    """Three roots, twist bones beside the limbs, and every tail across its limb."""
    parts = {"root": part(None, (0, 0, 0), (0, 0.1, 0))} | anatomy()
    parts["hips"] = part("root", parts["hips"].head, parts["hips"].tail, parts["hips"].radius)
    for limb in ("hand", "foot"):
        parts[f"ik_{limb}_root"] = part(None, (0, 0, 0), (0, 0.1, 0))
    for side in (".L", ".R"):
        for limb in ("hand", "foot"):
            end = parts[limb + side]
            parts[f"ik_{limb}{side}"] = part(f"ik_{limb}_root", end.head, end.tail)
        for limb in ("arm", "forearm", "thigh"):
            whole = parts[limb + side]
            middle = whole.head.lerp(whole.tail, 0.5)
            parts[limb + side] = part(whole.parent, whole.head, middle, whole.radius)
            parts[f"{limb}_twist_01{side}"] = part(limb + side, middle, whole.tail, whole.radius)
    words = {"hips": "pelvis", "arm": "upperarm", "forearm": "lowerarm", "shin": "calf"}

    def rename(role):
        role, _, side = role.partition(".")
        return words.get(role, role) + (f"_{side.lower()}" if side else "")

    def tail(bone):
        return bone.head + (bone.tail - bone.head).orthogonal().normalized() * 0.15

    return character("SK_Mannequin", parts, rename, tail, Matrix.Scale(0.01, 4))


def game_pack(actions=24):
    """Weightless deforming controls, a hat and a sword on bones, a huge head, and many clips."""
    parts = anatomy()
    parts["head"] = part("neck", (0, 0, 1.58), (0, 0, 2.3), 0.36)
    for side, x in ((".L", 0.1), (".R", -0.1)):
        parts["foot_ik" + side] = part(None, (x, 0, 0.08), (x, 0.2, 0.08))
        parts["knee_pole" + side] = part("hips", (x, -0.6, 0.5), (x, -0.7, 0.5))
        parts["hand_slot" + side] = part("hand" + side, (8 * x, 0, 1.4), (8 * x, -0.1, 1.4))
    armature = character("Knight", parts)
    carry(armature, "head", "Hat", part(None, (0, 0, 2.3), (0, 0, 2.45), 0.25))
    carry(armature, "hand_slot.R", "Sword", part(None, (-0.8, 0, 1.4), (-0.8, -0.7, 1.4), 0.02))
    armature.scale = (0.75,) * 3
    animation = armature.animation_data
    walk = animation.action
    for number in range(actions - 1):
        animation.action = None
        nod = [Quaternion((1, 0, 0), angle) for angle in (0, 0.02 * (number + 1))]
        write_keys(armature, 'pose.bones["head"].rotation_quaternion', (1, 10 + number), nod)
        animation.action.name = f"Nod {number}"
        track = animation.nla_tracks.new()
        track.strips.new(animation.action.name, 1, animation.action)
        track.mute = True
    assign(armature, walk)
    return armature


def rigify(full=False):
    """Generated Rigify with B-bones, IK legs and FK arms. `full` adds fingers and a face."""
    import addon_utils  # on the path only once bpy is imported

    addon_utils.enable("rigify", default_set=True)
    before = set(bpy.data.objects)
    add = bpy.ops.object
    (add.armature_human_metarig_add if full else add.armature_basic_human_metarig_add)()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    # The rig's own script has registered its buttons, with which bpy 4.5 hangs at exit.
    for made in (*bpy.types.Operator.__subclasses__(), *bpy.types.Panel.__subclasses__()):
        if made.__module__ == "builtins" and made.is_registered:
            bpy.utils.unregister_class(made)
    bpy.ops.object.mode_set(mode="OBJECT")
    armature = next(o for o in set(bpy.data.objects) - before - {metarig} if o.type == "ARMATURE")
    bpy.data.objects.remove(metarig)
    radii = {"spine.004": 0.05, "spine.005": 0.05, "spine.006": 0.09, "spine": 0.12, "thigh": 0.07}
    radii |= {"shin": 0.05, "upper_arm": 0.045, "forearm": 0.037, "shoulder": 0.04}
    radii |= {"hand": 0.025, "foot": 0.03, "toe": 0.016, "f_": 0.008, "thumb": 0.008}
    parts = {}
    for bone in armature.data.bones:
        radius = next((r for key, r in radii.items() if bone.name.startswith("DEF-" + key)), 0)
        if radius:
            parts[bone.name] = part(None, bone.head_local, bone.tail_local, radius)
    add_skin(armature, parts)

    frames, phases = timing()
    pace = SPEED * STRIDE_SECONDS / math.tau
    key_shift(armature, "torso", [(0, -pace * p, 0.015 * math.cos(2 * p) - 0.08) for p in phases])
    key_turn(armature, "chest", [Quaternion((0, 0, 1), 0.12 * math.sin(p)) for p in phases])
    for side, sign in ((".L", 1), (".R", -1)):
        swings = [(p, sign * math.sin(p), max(0, sign * math.cos(p))) for p in phases]
        steps = [(0, -pace * (p + swing), 0.1 * lift**2) for p, swing, lift in swings]
        key_shift(armature, "foot_ik" + side, steps)
        write_keys(armature, f'pose.bones["upper_arm_parent{side}"]["IK_FK"]', frames[:1], [1])
        down = Quaternion((0, 1, 0), 0.6 * sign)
        arms = [Quaternion((1, 0, 0), 0.4 * swing) @ down for _, swing, _ in swings]
        key_turn(armature, "upper_arm_fk" + side, arms)
    bpy.context.scene.frame_set(frames[0])
    return armature


BUILDERS = {build.__name__: build for build in (mixamo, unreal, game_pack, rigify)}


def character(name, parts, rename=str, tail=None, place=None):
    named = {
        rename(role): Part(bone.parent and rename(bone.parent), bone.head, bone.tail, bone.radius)
        for role, bone in parts.items()
    }
    armature = add_armature(name, named, tail, place)
    add_skin(armature, named)
    _walk(armature, {role: rename(role) for role in parts})
    return armature


def _walk(armature, names):
    frames, phases = timing()
    pace = SPEED * STRIDE_SECONDS / math.tau
    key_shift(armature, names["hips"], [(0, -pace * p, 0.012 * math.cos(2 * p)) for p in phases])

    def swing(role, axis, angle, first=(1, 0, 0, 0)):
        if role in names:
            turns = [Quaternion(axis, angle(p)) @ Quaternion(first) for p in phases]
            key_turn(armature, names[role], turns)

    x, y, z = Matrix.Identity(3)
    swing("chest", z, lambda p: 0.12 * math.sin(p))
    for side, s in ((".L", 1), (".R", -1)):
        swing("thigh" + side, x, lambda p, s=s: -0.35 * s * math.sin(p) - 0.1)
        swing("shin" + side, x, lambda p, s=s: 0.15 + 0.7 * max(0, s * math.cos(p)) ** 2)
        swing("arm" + side, x, lambda p, s=s: 0.4 * s * math.sin(p), Quaternion(y, 1.2 * s))
        swing("forearm" + side, z, lambda p, s=s: -0.45 * s + 0.2 * math.sin(p))
        swing("forearm_twist_01" + side, x, lambda p: 0.3 * math.sin(p))
        for finger in ("index", "middle", "ring"):
            for joint in "123":
                swing(finger + joint + side, y, lambda p, s=s: s * (0.4 + 0.3 * math.sin(p)))
    armature.animation_data.action.name = "Walk"
    bpy.context.scene.frame_set(frames[0])
