"""Shoved about in seeded furnished rooms, a body never hangs, flies or sinks into things.

SINEW_ROOMS sets how many are run.
"""

import os
from itertools import product

import bpy
import creatures
import lookalikes
import numpy as np
import pytest
import shots
from numpy.lib.stride_tricks import sliding_window_view

import sinew

FRAMES, FPS, GRAVITY = 120, 30, 9.81
COUNT = int(os.environ.get("SINEW_ROOMS", 20))
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, COUNT))]
BUILDS = {
    "mannequin": lambda: shots.person(FRAMES),
    "mixamo": lookalikes.mixamo,
    "big head": lookalikes.game_pack,
    "toddler": creatures.toddler,
    "faun": creatures.faun,
}


def on_legs(width, depth, height):
    """Boxes, each a middle and a size."""
    corners = product((-width / 2 + 0.04, width / 2 - 0.04), (-depth / 2 + 0.04, depth / 2 - 0.04))
    legs = [((x, y, height / 2 - 0.025), (0.05, 0.05, height - 0.05)) for x, y in corners]
    return [((0, 0, height - 0.025), (width, depth, 0.05)), *legs]


FURNITURE = {
    "table": on_legs(1.4, 0.8, 0.72),
    "chair": [*on_legs(0.45, 0.45, 0.45), ((0, 0.2, 0.68), (0.45, 0.05, 0.46))],
    "bench": on_legs(1.6, 0.4, 0.45),
    "crate": [((0, 0, 0.25), (0.6, 0.6, 0.5))],
    "wall": [((0, 0, 1.2), (3.0, 0.2, 2.4))],
}


def furnish(random, place, way, skin):
    """One piece where the push sends it, and others around. None is where it stands."""
    boxes = [shots.floor()]
    for angle in way + np.array([0, *random.uniform(0.9, 5.4, 2)]):
        out, turn = np.array([np.cos(angle), np.sin(angle), 0]), random.uniform(0, 2 * np.pi)
        axes = np.array([[np.cos(turn), np.sin(turn), 0], [-np.sin(turn), np.cos(turn), 0]])
        axes, parts = np.vstack([axes, (0, 0, 1)]), FURNITURE[random.choice(list(FURNITURE))]
        reach = np.abs(axes @ out) @ parts[0][1] / 2 + ((skin - place) @ out).max()
        origin = place + out * (reach + random.uniform(0.1, 0.8))
        for middle, size in parts:
            box = shots.box(-np.array(size) / 2, np.array(size) / 2)
            box.location, box.rotation_euler.z = origin + np.array(middle) @ axes, turn
            boxes.append(box)
    bpy.context.view_layer.update()
    return boxes


def gaps(skin, boxes):
    """(frames,): from the skin to the nearest box, and negative inside one."""
    found = []
    for box in boxes:
        matrix = np.array(box.matrix_world)
        beyond = np.abs((skin - matrix[:3, 3]) @ matrix[:3, :3]) - np.array(box.dimensions) / 2
        outside = np.linalg.norm(np.maximum(beyond, 0), axis=-1)
        found.append((outside + np.minimum(beyond.max(-1), 0)).min(1))
    return np.min(found, axis=0)


def room(seed):
    """Returns the character, with a hit to come, its bodies, and the boxes."""
    random, scene = np.random.default_rng(seed), bpy.context.scene
    armature = list(BUILDS.values())[seed % len(BUILDS)]()
    scene.frame_set(1)
    armature.animation_data_clear()  # it stands in its first pose
    scene.frame_start, scene.frame_end, scene.render.fps = 1, FRAMES, FPS
    character, _ = creatures.shot_of(armature, reflexes=True)
    sinew.setup(armature, reflexes=True, falls=True)
    armature.sinew.down_time = 0.8
    chest, bodies = character.bodies.anatomy.chest, character.bodies
    skin = np.concatenate([shots.vertices(o) for o in armature.children if o.type == "MESH"])
    way, push = random.uniform(0, 2 * np.pi), random.uniform(1, 4) * (character.size / 1.75) ** 0.5
    boxes = furnish(random, character.motion.position[0, 0] * [1, 1, 0], way, skin)
    speed = push * character.mass / bodies.masses[chest]
    sinew.add_hit(armature, bodies.names[chest], 4, (np.cos(way), np.sin(way), 0), speed)
    return armature, bodies, boxes


def mass_heights(played, bodies):
    """(frames,): of the centre of mass. The skin's middle would follow the limbs that it flings."""
    spans = zip(bodies.names, np.linalg.norm(bodies.centres, axis=1), strict=True)
    heights = [played.head(name)[:, 2] + span * up(played.axis(name)) for name, span in spans]
    return bodies.masses @ heights / bodies.masses.sum()


def up(vectors):
    return vectors[:, 2] / np.linalg.norm(vectors, axis=1)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_body_in_a_furnished_room_is_held_up_by_what_it_touches(scene, seed):
    armature, bodies, boxes = room(seed)
    played = shots.baked(armature, skin=True)
    tall, apart = np.ptp(played.skin[0, :, 2]), gaps(played.skin, boxes)
    heights, rooms = sliding_window_view([mass_heights(played, bodies), apart], 7, 1)
    lifts = heights[:, ::3] @ [1, -2, 1] * (FPS / 3) ** 2 / GRAVITY + 1
    assert lifts[rooms.min(1) > 0.025 * tall].max(initial=0) < 0.5, "it hangs"
    assert apart.max() < 0.2 * tall, "it is launched"
    assert apart.min() > -0.02, "its skin is inside"
