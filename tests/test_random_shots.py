"""Seeded mixtures of rigs, settings, hits and colliders neither explode nor give NaN."""

import bpy
import lookalikes
import numpy as np
import pytest
import shots

import sinew

FRAMES = 36
SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 200))]


def add_character(random):
    scene = bpy.context.scene
    scene.frame_end, scene.render.fps = FRAMES, int(random.choice([24, 30, 60]))
    kind = random.choice(["run", "walk", "stand", "mixamo", "unreal", "game_pack", "rod"])
    if kind == "rod":
        return shots.rod(FRAMES)
    if kind not in lookalikes.BUILDERS:
        return shots.person(FRAMES, kind)
    armature = lookalikes.BUILDERS[kind]()
    sinew.setup(armature)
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


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_shot_stays_sane(scene, seed):
    random = np.random.default_rng(seed)
    armature = add_character(random)
    direct(armature, random)
    add_world(random)
    result = shots.baked(armature)
    assert np.isfinite(result.matrices).all()
    speeds = np.linalg.norm(np.diff(result.heads, axis=0), axis=-1) * scene.render.fps
    assert speeds.max() < 30
    assert result.apart(shots.play(armature)).max() < 12
