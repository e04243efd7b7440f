"""Keying the aircraft, and the predictor with its curves for the Graph Editor."""

from collections.abc import Iterator
from typing import cast as as_type

import numpy as np
from bpy.types import Object, Scene
from mathutils import Euler, Matrix

from ..aim.vectors import Array
from ..scene.curves import write_keys
from ..scene.evaluate.private_scene import evaluate, scene_for
from ..scene.typed import EulerOrder
from . import outputs, takeover
from .flight import Flight
from .rig import predictor_of

_GROUP = "Flight"


def key_flight(scene: Scene, flight: Flight) -> None:
    obj = flight.obj
    takeover.take_over(obj)
    local = flight.moves() @ flight.own_matrices
    if obj.parent:
        with scene_for(scene, [obj]) as private:
            spaces = [_parent_space(private, obj, frame) for frame in flight.frames]
        local = np.linalg.inv(spaces) @ local
    mirror = np.sign(obj.scale[:]) * np.sign(obj.delta_scale[:])
    mirror[mirror == 0] = 1
    write_keys(obj, "location", flight.key_times, local[:, :3, 3], group=_GROUP)
    path, rotations = rotation_keys(local[:, :3, :3] * mirror, obj.rotation_mode)
    write_keys(obj, path, flight.key_times, rotations, group=_GROUP)


def rotation_keys(matrices: Array, mode: str) -> tuple[str, Array]:
    """The data path for a rotation mode, and values for it that never flip."""
    turns = [Matrix(matrix).to_quaternion() for matrix in matrices.tolist()]
    if mode in ("QUATERNION", "AXIS_ANGLE"):
        values = np.array(turns)
        flipped = (values[1:] * values[:-1]).sum(1) < 0
        values[1:] *= np.cumprod(np.where(flipped, -1, 1))[:, None]
        if mode == "QUATERNION":
            return "rotation_quaternion", values
        angles = 2 * np.arctan2(np.linalg.norm(values[:, 1:], axis=1), values[:, 0])
        return "rotation_axis_angle", np.column_stack([angles, values[:, 1:]])
    order = as_type(EulerOrder, mode)
    eulers = [Euler((0, 0, 0), order)]
    for turn in turns:
        eulers.append(turn.to_euler(order, eulers[-1]))
    return "rotation_euler", np.array(eulers[1:])


def key_predictor(scene: Scene, flight: Flight) -> None:
    """The empty outlives a bake, so that constraints and drivers can rely on it."""
    predictor = predictor_of(flight.obj)
    if not predictor:
        predictor = outputs.add(scene.collection, flight.obj, "PREDICTOR", "Predictor")
        predictor.empty_display_type = "SPHERE"
        predictor.empty_display_size = max(
            (box.radius for box in flight.sortie.hitboxes), default=1.0
        )
    elif scene not in predictor.users_scene:
        scene.collection.objects.link(predictor)
    times = flight.key_times
    write_keys(predictor, "location", times, flight.at_frames(flight.log.predictor), group=_GROUP)
    for name, values in _curves(flight):
        predictor[name] = 0.0
        interpolation = "LINEAR" if values.dtype == float else "CONSTANT"
        write_keys(predictor, f'["{name}"]', times, values, interpolation, group="Aim")


def _curves(flight: Flight) -> Iterator[tuple[str, Array]]:
    log, bullets = flight.log, flight.sortie.bullets
    terms = dict(zip(("P", "I", "D", "Bias"), log.terms.transpose(1, 0, 2), strict=True))
    for name, values in {"Error": log.error, **terms, "Trim": log.trim, "Stick": log.stick}.items():
        for axis, column in zip(("Pitch", "Yaw", "Roll"), flight.at_frames(values).T, strict=False):
            yield f"{name} {axis}", column
    yield "Error", flight.at_frames(np.linalg.norm(log.error, axis=1))
    flags = {
        "Engaged": log.engaged,
        "Holding Fire": log.holding,
        "Cheating": log.cheating,
        "Stalled": log.stalled,
        "Ray Hit": log.ray_hit,
    }
    yield from ((name, flight.at_frames(values)) for name, values in flags.items())
    fired = [bullet.time for bullet in bullets]
    struck = sorted(bullet.time + bullet.life for bullet in bullets if bullet.hitbox is not None)
    for name, times in (("Shots", fired), ("Hits", struck)):
        yield name, np.searchsorted(times, flight.times + 1e-9)


def _parent_space(private: Scene, obj: Object, frame: int) -> Array:
    """What the parent adds to the object's own transform, whatever the kind of parenting."""
    evaluated = obj.evaluated_get(evaluate(private, frame))
    space: Array = np.array(evaluated.matrix_world) @ np.linalg.inv(
        np.array(evaluated.matrix_basis)
    )
    return space
