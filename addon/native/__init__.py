"""Leaves a baked character in the scene as Blender's own rigid bodies, which need no add-on."""

from .creating import create_rigid_bodies, remove_rigid_bodies, update_rigid_bodies
from .parts import has_rigid_bodies

__all__ = ["create_rigid_bodies", "has_rigid_bodies", "remove_rigid_bodies", "update_rigid_bodies"]
