"""What objects need, besides each other, to move as they do in the user's scene."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import cast as as_type

import bpy
from bpy.types import ID, Object, Scene

from ... import settings
from ..curves import animated_paths
from ..typed import Animated

_SIMULATIONS = {"CLOTH", "SOFT_BODY", "DYNAMIC_PAINT"}
_CLOCKS = {
    *_SIMULATIONS,
    *("WAVE", "OCEAN", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
    *("GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"),
}
_PLACE = {"location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"}


class Need(IntEnum):
    NOTHING = 0
    SCENE = 1  # the scene's properties or camera, or a script that may read anything
    HISTORY = 2  # also each frame before, for one of Blender's own simulations


def needs(scene: Scene, objects: Iterable[Object]) -> dict[Object, Need]:
    """For each object, the greatest need of that object or of anything that it depends on."""
    handlers, objects = bpy.app.handlers, list(objects)
    least = Need.SCENE if handlers.frame_change_pre or handlers.frame_change_post else Need.NOTHING
    inputs = _inputs_below(objects)
    found = {block: max(least, _own_need(scene, block)) for block in inputs}
    needy = [block for block, need in found.items() if need > least]
    while needy:  # each passes its need on to what reads it
        block = needy.pop()
        readers = [user for user in inputs if block in inputs[user] and found[user] < found[block]]
        found |= dict.fromkeys(readers, found[block])
        needy += readers
    return {obj: found[obj] for obj in objects}


def changing(objects: Iterable[Object]) -> set[Object]:
    """The objects whose instances may move on them. Moving as a whole does not count."""
    objects = list(objects)
    inputs, found = _inputs_below(objects) if objects else {}, set()
    for obj in objects:
        below = set[ID]()
        waiting: set[ID] = {obj, *(obj.children if obj.instance_type != "NONE" else ())}
        while waiting:
            below |= waiting
            waiting = {each for block in waiting for each in inputs.get(block, ())} - below
            waiting -= {obj.parent}
        is_keyed = not animated_paths(obj).issubset(_PLACE)
        if is_keyed or any(_has_clock(b) or (b != obj and _is_animated(b)) for b in below):
            found.add(obj)
    return found


def _is_animated(block: ID) -> bool:
    return hasattr(block, "animation_data") and bool(animated_paths(as_type(Animated, block)))


def _has_clock(block: ID) -> bool:
    """Whether `block` changes over time without keys."""
    kinds = {each.bl_idname for each in getattr(block, "nodes", ())}
    kinds |= {each.type for each in getattr(block, "modifiers", ())}
    return bool(kinds & _CLOCKS or getattr(block, "rigid_body", None))


def _inputs_below(objects: Iterable[Object]) -> dict[ID, set[ID]]:
    """The inputs of `objects`, of those inputs, and so on."""
    uses: dict[ID, set[ID]] = defaultdict(set)
    for block, users in bpy.data.user_map().items():
        for user in users:
            uses[user].add(block)
    inputs: dict[ID, set[ID]] = {}
    waiting: set[ID] = set(objects)
    while waiting:
        inputs |= {block: set(_inputs(block, uses[block])) for block in waiting}
        waiting = set().union(*(inputs[block] for block in waiting)) - inputs.keys()
    return inputs


def _inputs(block: ID, used: set[ID]) -> Iterator[ID]:
    """Those of the `used` blocks that can move or shape `block`."""
    if isinstance(block, Scene):
        return
    if isinstance(block, Object):
        used = used - {settings.of(block).physics_rig, settings.of(block).source}
        if _is_worn(block):
            used = {each for each in used if not isinstance(each, bpy.types.NodeTree)}
    yield from (each for each in used if not isinstance(each, bpy.types.Material))


def _own_need(scene: Scene, block: ID) -> Need:
    if isinstance(block, Object) and _is_simulated(scene, block):
        return Need.HISTORY
    nodes = {node.bl_idname for node in getattr(block, "nodes", ())}
    if "GeometryNodeSimulationOutput" in nodes:
        return Need.HISTORY
    if isinstance(block, Scene) or "GeometryNodeInputActiveCamera" in nodes:
        return Need.SCENE
    animation = getattr(block, "animation_data", None)
    drivers = (curve.driver for curve in animation.drivers) if animation else ()
    return Need.SCENE if any(map(_reads_context, drivers)) else Need.NOTHING


def _reads_context(driver: bpy.types.Driver) -> bool:
    is_script = driver.type == "SCRIPTED" and not driver.is_simple_expression
    return is_script or any(variable.type == "CONTEXT_PROP" for variable in driver.variables)


def _is_simulated(scene: Scene, obj: Object) -> bool:
    """Whether Blender simulates `obj`. A prop's rigid body is left to the bake."""
    is_active = obj.rigid_body and obj.rigid_body.type == "ACTIVE" and scene.rigidbody_world
    if is_active and not settings.of(obj).is_prop:
        return True
    kinds = {part.type for part in obj.modifiers if part.show_viewport}
    return bool(kinds & _SIMULATIONS) and not _is_worn(obj)


def _is_worn(obj: Object) -> bool:
    """Whether a character wears `obj`.

    Bodies are fitted to a cape or hair without its simulation.
    """
    armature = obj.find_armature()
    return bool(armature and settings.of(armature).is_character)
