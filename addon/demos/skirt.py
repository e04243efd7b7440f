"""Knees push a skirt that nobody animated. In the red animation they go through it."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from .. import api
from ..ragdoll.report.report import Report
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import Array, Geometry
from .rigging import Bone, Part, add_animated_twin, chain_weights

if TYPE_CHECKING:
    from bpy.types import Object, Scene

FRAMES = 110
CHAINS = [[f"skirt.{chain}.{link}" for link in (1, 2, 3)] for chain in range(1, 9)]
SKIRT = [bone for chain in CHAINS for bone in chain]
# At each joint of a chain, and at the hem: the height, half the width and half the depth.
_RINGS = np.array([(1.0, 0.175, 0.13), (0.82, 0.22, 0.19), (0.63, 0.26, 0.24), (0.44, 0.3, 0.29)])
_WAIST = (1.06, 0.142, 0.1)
_SIDES, _ROWS = 48, 22


def build(scene: "Scene") -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    runner = build_skirted(scene, "Runner")
    motion.run(runner, FRAMES)
    add_animated_twin(scene, runner, (-0.6, -1.3, 0))

    api.setup(runner, reflexes=False)
    api.only_these(runner, SKIRT)
    api.set_bones(runner, SKIRT, link=0.5)

    camera = stage.add_camera(scene, (4.6, -2.0, 1.3), (0, -0.65, 0.9))
    frames = np.arange(1, FRAMES + 1)
    stage.track(camera, frames, np.outer((frames - 1) * motion.RUN.speed / 30, (0, -1, 0)))
    return api.bake(scene)


def build_skirted(scene: "Scene", name: str = "Mannequin") -> "Object":
    """The mannequin in a skirt to its knees, which is the dark part of its skin."""
    turns = np.arange(len(CHAINS)) / len(CHAINS)
    bones = {
        bone: Bone(parent, *(tuple(end) for end in ends))
        for chain, joints in zip(CHAINS, _around(_RINGS, turns).swapaxes(0, 1), strict=True)
        for bone, parent, ends in zip(chain, ["hips", *chain], pairwise(joints), strict=False)
    }
    armature: Object = build_mannequin(scene, name, bones, [_cloth()])
    return armature


def _around(rings: Array, turns: Array) -> Array:
    """(rings, turns, 3). Turns start from the chain before the left knee."""
    angles = 2 * np.pi * (turns + 0.5 / len(CHAINS))
    z, width, depth = rings.T[..., None]
    return np.stack([width * np.sin(angles), 0.005 - depth * np.cos(angles), z + 0 * angles], -1)


def _cloth() -> Part:
    outline = np.vstack([_WAIST, _RINGS])[::-1]
    heights = np.linspace(outline[0, 0], outline[-1, 0], _ROWS)
    rings = np.stack([np.interp(heights, outline[:, 0], column) for column in outline.T], 1)
    turns = np.arange(_SIDES) / _SIDES
    points, grid = (
        _around(rings, turns).reshape(-1, 3),
        np.arange(_ROWS * _SIDES).reshape(_ROWS, -1),
    )
    beside = np.roll(grid, -1, axis=1)
    faces = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], -1).reshape(-1, 4)
    joints = [(z + 0.05, z - 0.05) for z in _RINGS[:-1, 0]]
    weights: dict[str, Array] = {}
    for number, chain in enumerate(CHAINS):
        away = (np.tile(turns, _ROWS) - number / len(CHAINS) + 0.5) % 1 - 0.5
        share = np.maximum(1 - np.abs(away) * len(CHAINS), 0)
        down = chain_weights(points[:, 2], ["hips", *chain], joints)
        weights |= {bone: down[bone] * share for bone in chain} | {"hips": down["hips"]}
    return Part(Geometry(points, faces.tolist()), weights, dark=True)
