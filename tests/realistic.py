"""Hand-made clips for the mannequin, with the faults that Realism is for."""

import bpy
import numpy as np
from mathutils import Vector
from shots import box

import sinew
from sinew.addon.demos import leap, motion
from sinew.addon.demos.mannequin import BONES, build_mannequin
from sinew.addon.demos.posing import animate, turn
from sinew.addon.ragdoll.maths.easing import ease

ANKLE = Vector(BONES["foot.L"].head)


def figure(frames, strike=None, **settings):
    """Set up, with Realism on and no reflexes. Without `strike` it has the demo's stepped keys."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, frames
    armature = build_mannequin(scene, "Figure")
    animate(armature, frames, strike) if strike else leap.block(armature)
    sinew.setup(armature, reflexes=False)
    for name, value in ({"realism": 1.0} | settings).items():
        setattr(armature.sinew, name, value)
    return armature


def feet(pose, lift=0.0, ahead=0.0):
    for side, sign in motion.SIDES.items():
        motion.place_foot(pose, side, Vector((sign * 0.12, ANKLE.y - ahead, ANKLE.z + lift)))


def hop(height=0.4, start=0.5, lasts=1.0, spin=0.0):
    """A stiff figure goes up and down on a floaty curve, and turns by `spin` degrees meanwhile."""

    def strike(pose, time):
        share = min(max((time - start) / lasts, 0), 1)
        pose.shift = Vector((0, 0, height * np.sin(np.pi * share) ** 0.6 - 0.004))
        pose.bend("hips", turn(yaw=spin * ease(share)))
        for side, sign in motion.SIDES.items():
            pose.bend(f"upper_arm.{side}", turn(roll=-sign * 60 * np.sin(np.pi * share) ** 2))

    return strike


def leaning(ahead=0.3):
    """It stands with its hips so far before its feet, or behind."""

    def strike(pose, _time):
        pose.shift = Vector((0, -ahead, -0.07))
        pose.bend("hips", turn(60 * ahead))
        feet(pose)

    return strike


def lifting(mass):
    """It takes a crate from the floor, and holds it out at arm's length."""

    def strike(pose, time):
        down, up = ease(time, 0.0, 0.6), ease(time, 0.9, 1.9)
        low = down - up
        pose.shift = Vector((0, 0.14 * low - 0.015, -0.01 - 0.42 * low))
        pose.bend("hips", turn(42 * low))
        pose.bend("spine", turn(14 * low))
        feet(pose)
        for side, sign in motion.SIDES.items():
            wrist = Vector(
                (sign * (0.3 - 0.08 * down), -0.37 * down, 0.92 - 0.36 * down + 0.52 * up)
            )
            pose.reach(f"hand.{side}", wrist, pole=Vector((sign * 0.5, 1, -0.3)))

    armature = figure(75, strike)
    crate = box((-0.18, -0.62, 0), (0.18, -0.3, 0.55), "Crate", is_prop=True, mass=mass)
    for side in "LR":
        sinew.add_hold(armature, f"hand.{side}", crate, 24)
    return armature
