"""An aircraft's settings, in the terms of `aim/`."""

from dataclasses import replace
from math import degrees

import numpy as np
from bpy.types import Scene

from ..aim.airframe import AGILE, HEAVY, Airframe
from ..aim.assist import Options
from ..aim.guns import Gun
from ..aim.pid import CLASSIC, Tuning
from ..aim.vectors import Array, facing
from ..errors import SinewError
from ..progress import finish
from ..scene.evaluate.recording import Recording
from ..scene.timing import GRAVITY
from ..scene.typed import present
from ..settings.aircraft import AircraftSettings


def airframe(settings: AircraftSettings) -> Airframe:
    pitch, yaw, roll = map(degrees, (settings.pitch_rate, settings.yaw_rate, settings.roll_rate))
    custom = Airframe((pitch, yaw, roll), settings.lag)
    return replace(
        {"AGILE": AGILE, "HEAVY": HEAVY}.get(settings.airframe, custom),
        acceleration=settings.acceleration,
        stall_angle=degrees(settings.stall_angle),
        stalls=settings.stalls and settings.path != "KEEP",  # on a given path no wing carries it
        limiter=settings.limiter,
    )


def options(settings: AircraftSettings) -> Options:
    custom = Tuning(
        settings.p, settings.i, settings.d, settings.filter_time, settings.filtered, settings.bias
    )
    presets = {"DERIVED": Tuning.derived(airframe(settings)), "CLASSIC": CLASSIC}
    return Options(
        presets.get(settings.tuning, custom),
        distance=settings.distance,
        trim_angle=degrees(settings.trim_angle),
        hold_angle=degrees(settings.hold_angle),
        hold_time=settings.hold_time,
        snap_nose=settings.snap_nose,
        bend_gun=settings.bend_gun,
        cheat_angle=degrees(settings.cheat_angle),
        cheat_rate=degrees(settings.cheat_rate),
        noise=degrees(settings.noise),
    )


def gun(settings: AircraftSettings, scene: Scene, frame: int) -> Gun:
    if settings.muzzle_speed <= 0:
        name = present(settings.id_data).name
        raise SinewError(
            f'The bullets of "{name}" would never leave the gun. Set its Muzzle Speed above 0.'
        )
    recording = Recording([frame], [], more={scene: GRAVITY})
    finish(recording.record(scene))
    (pull,), (is_on,) = (recording.track(scene, path).tolist() for path in GRAVITY)
    gravity = tuple(pull) if is_on else (0.0, 0.0, 0.0)
    return Gun(settings.muzzle_speed, settings.fire_rate, settings.bullet_life, gravity)


def attitudes(settings: AircraftSettings, matrices: Array) -> Array:
    """The attitudes of an object with these world matrices."""
    tops = (settings.up, "+Z", "+Y")
    top = next(axis for axis in tops if axis[1] != settings.forward[1])
    noses, roofs = (_along(axis, matrices) for axis in (settings.forward, top))
    return np.array([facing(nose, roof) for nose, roof in zip(noses, roofs, strict=True)])


def _along(axis: str, matrices: Array) -> Array:
    directions = matrices[:, :3, "XYZ".index(axis[1])] * (1 if axis[0] == "+" else -1)
    result: Array = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return result
