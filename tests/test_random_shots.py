"""Seeded mixtures of rigs, settings, hits, acts and colliders neither explode nor give NaN.

SINEW_SEEDS sets how many are run.
"""

import os

import bpy
import lookalikes
import numpy as np
import pytest
import shots
from mathutils import Vector

import sinew
from sinew.addon.scene.curves import curves_of
from sinew.addon.settings.act import LABELS

FRAMES, BLEND_FROM = 36, 15
COUNT = int(os.environ.get("SINEW_SEEDS", 80))
LATE_LEDGE = 310  # a staggering walker's foot crosses an edge just before it lands
SLOW_SEEDS = sorted({*range(3, COUNT), LATE_LEDGE})
SEEDS = [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in SLOW_SEEDS)]
MUSCLES = 4.0  # m/s: the work that its muscles can do, which is about a jump of 0.8 m


def add_character(random):
    scene = bpy.context.scene
    scene.frame_end, scene.render.fps = FRAMES, int(random.choice([24, 30, 60]))
    kind = random.choice(["run", "walk", "stand", "mixamo", "unreal", "game_pack", "rod"])
    if kind == "rod":
        return shots.rod(FRAMES)
    if kind not in lookalikes.BUILDERS:
        return shots.person(FRAMES, kind)
    armature = lookalikes.BUILDERS[kind]()
    sinew.setup(armature, reflexes=False)
    return armature


def direct(armature, random):
    bodies = [bone.name for bone in armature.pose.bones if bone.sinew.is_body]
    if random.random() < 0.4:
        sinew.use_profile(armature, random.choice(list(sinew.PROFILES)))
    if random.random() < 0.4:
        shots.key(armature, "sinew.strength", {frame: random.random() for frame in (5, 6, 20, 21)})
    armature.sinew.knock_down, armature.sinew.down_time = bool(random.random() < 0.3), 0.3
    for bone in random.choice(bodies, random.integers(8)).tolist():
        choices = {
            "mode": random.choice(["MOTOR", "KEYFRAMED", "PINNED"]).item(),
            "strength": random.random(),
            "looseness": random.random(),
            "blend": random.random(),
            "max_force": random.uniform(0.1, 5),
        }
        for name in random.choice(list(choices), 2).tolist():
            sinew.set_bones(armature, bone, int(random.integers(FRAMES)), **{name: choices[name]})
        shape = random.choice(["HULL", "CAPSULE", "BOX", "SPHERE"]).item()
        sinew.set_bones(armature, bone, shape=shape, use_custom_motor=bool(random.random() < 0.2))
    for bone in random.choice(bodies, random.integers(3)).tolist():
        frame, speed = int(random.integers(1, FRAMES)), random.uniform(1, 10)
        sinew.add_hit(armature, bone, frame, random.normal(size=3), speed)


def add_world(random):
    if random.random() < 0.7:
        shots.floor()
    else:
        shots.sheet([(y, random.uniform(-0.3, 0.03)) for y in np.arange(3, -6, -0.5)])
    for _ in range(random.integers(4)):
        middle, half = random.uniform((-1, -2.5, 0), (1, -0.5, 1.5)), random.uniform(0.05, 0.5, 3)
        is_prop = random.random() < 0.3
        box = shots.box(middle - half, middle + half, is_prop=is_prop, is_collider=not is_prop)
        box.rotation_euler, box.sinew.friction = random.uniform(0, 3, 3), random.random()
        if random.random() < 0.3:
            shots.key(box, "location", {1: middle, FRAMES: middle + random.normal(size=3)})


def add_stunts(armature, random):
    own, scene = armature.sinew, bpy.context.scene
    own.reflexes, own.clumsiness = bool(random.random() < 0.6), random.random()
    own.rejoin_time, own.get_up_time = random.choice([0, 0.2, 1]), random.choice([0, 2])
    if random.random() < 0.2:
        place, frame = random.uniform((-2, -2, 0), (2, 2, 1)), int(random.integers(1, FRAMES))
        sinew.add_blast(place.tolist(), frame, random.uniform(1, 8))
    if random.random() < 0.25:
        bone = random.choice([bone for bone in armature.pose.bones if bone.sinew.is_body])
        scene.frame_set(1)
        place = np.array(armature.matrix_world @ bone.tail) + random.normal(size=3) * 0.1
        held = shots.box(place - 0.05, place + 0.05, is_prop=True, mass=random.uniform(0.1, 10))
        first, last = sorted(random.choice(np.arange(1, FRAMES), 2, replace=False).tolist())
        sinew.add_hold(armature, bone.name, held, first, last, length=random.choice([0, 1.0]))
    if random.random() < 0.15:
        shots.key(scene, "sinew.time_scale", {5: 1, 25: random.uniform(0.2, 1)})
    if random.random() < 0.15:
        shots.key(armature, "sinew.blend", {BLEND_FROM: 1, FRAMES: 0})


def add_acts(armature, random):
    objects = bpy.context.scene.objects
    for arrow in (obj for obj in objects if obj.sinew.hit.character):
        arrow.sinew.hit.wound = random.choice([0, random.random()])
    kinds = list(LABELS) if len(armature.pose.bones) > 10 else ["FALL"]
    for kind in random.choice(kinds, random.integers(4)).tolist():
        first, last = sorted(random.choice(np.arange(1, FRAMES), 2, replace=False).tolist())
        act = sinew.add_act(armature, kind, first, random.choice([last, None]))
        act.location += Vector(random.normal(size=3))
        act.sinew.act.manner = random.choice(["TRIPPED", "FAINTING", "DEAD"]).item()
        shots.key(act, "sinew.act.amount", {first: 1, last: random.random()})


def pace(played):
    """(frames - 1,): the joints' root mean square speed, which goes with the kinetic energy."""
    moves = np.linalg.norm(np.diff(played.heads, axis=0), axis=-1)
    return np.sqrt((moves**2).mean(1)) * bpy.context.scene.render.fps


def blended(source, result):
    """The pace at which a keyed Blend takes it back to its animation, with no physics."""
    paths = (c.data_path for obj in bpy.context.scene.objects for c in curves_of(obj))
    seconds = (FRAMES - BLEND_FROM) / bpy.context.scene.render.fps
    return ("sinew.blend" in paths) * 2 * result.apart(source).max() / seconds


def explained(source, result):
    """The pace that the animation, the fall, the muscles and all that pushes it can give."""
    objects = bpy.context.scene.objects
    hits = sum(obj.sinew.hit.speed / 3 for obj in objects if obj.sinew.hit.character)
    blasts = sum(obj.sinew.blast.speed for obj in objects if obj.sinew.blast.is_blast)
    moving = [obj for obj in objects if obj.type == "MESH" and obj.animation_data]
    struck = 2 * max(
        (pace(shots.play(obj)).max() for obj in moving if not obj.sinew.source), default=0
    )
    drop = np.ptp(result.heads[..., 2].mean(1))
    own = np.sqrt(pace(source).max() ** 2 + 2 * 9.81 * drop + MUSCLES**2)
    return own + hits + blasts + struck + blended(source, result)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_shot_stays_sane(scene, seed):
    random = np.random.default_rng(seed)
    armature = add_character(random)
    direct(armature, random)
    add_world(random)
    add_stunts(armature, random)
    add_acts(armature, random)
    result, source = shots.baked(armature), shots.play(armature)
    assert np.isfinite(result.matrices).all()
    speeds = np.linalg.norm(np.diff(result.heads, axis=0), axis=-1) * scene.render.fps
    assert speeds.max() < 30
    assert pace(result).max() < explained(source, result)
    assert result.apart(source).max() < 12
