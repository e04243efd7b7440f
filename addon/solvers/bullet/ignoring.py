"""Switches off the collisions of bodies with what they ignore. Blender has too few layers."""

from itertools import product
from typing import Any

from ...ragdoll.maths.pose import Pose
from ...ragdoll.model.shot import Shot
from .private_scene import PrivateScene


def add_ignoring(
    scene: PrivateScene, shot: Shot, cast: list[list[Any]], colliders: list[Any]
) -> None:
    """`cast` are the objects of each character's bodies. Call it before the scene starts."""
    named = {c.name: [obj] for c, obj in zip(shot.colliders, colliders, strict=True)}
    named |= {c.name: objects for c, objects in zip(shot.characters, cast, strict=True)}
    for character, own in zip(shot.characters, cast, strict=True):
        for name, bodies in character.ignored.items():
            for body, other in product(bodies, named.get(name, ())):
                scene.add_constraint("POINT", own[body], other, Pose.identity()).enabled = False
