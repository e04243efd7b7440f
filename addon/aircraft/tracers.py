"""The shots, as a few keyed objects that each show one bullet after another."""

from collections.abc import Sequence
from typing import cast as as_type

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene

from ..aim.airframe import RATE
from ..aim.guns import Bullet, bullet_path
from ..aim.vectors import UP, Array, facing, unit
from ..scene.curves import write_keys
from ..scene.typed import present
from ..settings.aircraft import aircraft_of
from . import outputs
from .flight import Flight
from .keys import rotation_keys

_COLOR = (1.0, 0.55, 0.08, 1.0)
_SOLID_COLOR = (4.0, 1.6, 0.15, 1.0)  # solid shading has no emission, so it is made overbright
_STREAK = 1 / 50  # seconds of flight that a tracer's length shows
_SPARK_TIME, _SPARK_SIZE = 0.15, (1.0, 12.0, 1.0)  # of a hit: seconds, and tracer widths
_SPARE_FRAMES = 3  # unseen between two bullets, so that motion blur never shows the jump


def key_tracers(scene: Scene, flight: Flight) -> None:
    obj, old = flight.obj, outputs.made_for(flight.obj, "TRACER")
    queues = _queues(flight) if aircraft_of(obj).tracer_width else []
    # Tracers are used again, so a mesh or material that the user has given them stays.
    outputs.remove(old[len(queues) :])
    if not queues:
        return
    homes = old[0].users_collection if old else ()
    home = homes[0] if homes else outputs.add_collection(scene, "Shots")
    mesh = as_type(Mesh, old[0].data) if old else _mesh()
    guns, boxes = flight.at_frames(flight.log.position), flight.sortie.hitboxes
    centres = [flight.at_frames(box.track.position) for box in boxes]
    for index, queue in enumerate(queues):
        tracer = old[index] if index < len(old) else outputs.add(home, obj, "TRACER", "Shot", mesh)
        tracer.rotation_mode = "QUATERNION"
        tracer.color = _COLOR  # type: ignore[assignment]
        tracer.visible_shadow = tracer.display.show_shadows = False
        _key(tracer, flight, queue, guns, centres)


def _queues(flight: Flight) -> list[list[Bullet]]:
    """The bullets, dealt to as few tracers as can show them."""
    queues: list[list[Bullet]] = []
    rest = _SPARK_TIME + _SPARE_FRAMES / flight.fps
    for bullet in flight.sortie.bullets:
        free = (queue for queue in queues if queue[-1].time + queue[-1].life + rest <= bullet.time)
        if queue := next(free, None):
            queue.append(bullet)
        else:
            queues.append([bullet])
    return queues


def _key(
    tracer: Object, flight: Flight, queue: Sequence[Bullet], guns: Array, centres: Sequence[Array]
) -> None:
    times, gun, width = flight.times, flight.sortie.gun, aircraft_of(flight.obj).tracer_width
    places, sizes = np.zeros((2, len(times), 3))
    turns = np.tile(np.eye(3), (len(times), 1, 1))
    gun_velocity = np.gradient(guns, axis=0) * flight.fps if len(times) > 1 else 0 * guns
    for bullet in queue:
        ages = times - bullet.time
        first = 0 if bullet is queue[0] else max(int(np.searchsorted(ages, 0)) - 1, 0)
        places[first:] = bullet_path(
            gun, bullet.origin, bullet.velocity, ages[first:].clip(0, bullet.life)
        )
        # It streaks as the pilot sees it, and never reaches back behind the gun.
        seen = bullet.velocity - gun_velocity[min(first, len(times) - 1)]
        turns[first:] = facing(unit(seen, UP), UP)
        flying = (ages > 0) & (ages < bullet.life)
        sizes[flying] = width
        sizes[flying, 1] = np.minimum(ages[flying], _STREAK) * gun.muzzle_speed
        if bullet.hitbox is not None:
            since = (ages - bullet.life) / _SPARK_TIME
            struck, glowing = since >= 0, (since >= 0) & (since < 1)
            places[struck] = centres[bullet.hitbox][struck]
            scatter = np.random.default_rng(round(bullet.time * RATE)).normal(size=3)
            turns[struck] = facing(unit(scatter, UP), UP)
            sizes[glowing] = np.outer(1 - since[glowing] ** 2, _SPARK_SIZE) * width
    path, rotations = rotation_keys(turns, "QUATERNION")
    write_keys(tracer, "location", flight.key_times, places)
    write_keys(tracer, path, flight.key_times, rotations, "CONSTANT")
    write_keys(tracer, "scale", flight.key_times, sizes, "CONSTANT")


def _mesh() -> Mesh:
    """A dart one unit long and wide, with its tip at the origin."""
    waist = [(0.5, -0.3, 0), (0, -0.3, 0.5), (-0.5, -0.3, 0), (0, -0.3, -0.5)]
    sides = [(corner, (corner + 1) % 4) for corner in range(4)]
    faces = [face for a, b in sides for face in ((4, b, a), (5, a, b))]
    mesh = bpy.data.meshes.new("Shot")
    mesh.from_pydata([*waist, (0, 0, 0), (0, -1, 0)], [], faces)
    material = bpy.data.materials.new("Shot")
    material.diffuse_color = _SOLID_COLOR  # type: ignore[assignment]
    if not material.node_tree:  # before Blender 5
        material.use_nodes = True
    shader = next(
        node for node in present(material.node_tree).nodes if node.type == "BSDF_PRINCIPLED"
    )
    for name, value in (("Emission Color", _COLOR), ("Emission Strength", 8.0)):
        shader.inputs[name].default_value = value  # type: ignore[attr-defined]
    mesh.materials.append(material)
    return mesh
