"""A fighter's aim assist holds its guns on a weaving target."""

from typing import cast

import numpy as np
from bpy.types import Camera, Object, Scene

from .. import api
from ..aim import manoeuvres
from ..aim.airframe import AGILE
from ..aim.vectors import turn_between
from ..aircraft.keys import rotation_keys
from ..ragdoll.report.report import Report
from ..scene.curves import write_keys
from . import stage
from .hud import LENS, add_hud
from .jet import add_control_surfaces, build_jet
from .landscape import add_landscape

FPS = 30
FRAMES = np.arange(1, 14 * FPS + 2)
START = (-4.0, -95.0, -2.5)  # of the fighter, from the target
HIT_RADIUS = 1.0
# By second. Once the aim has been shown, the stick trims it off the target and back.
TRIGGER = {0.0: False, 1.0: True, 13.0: False}
STICK = {10.5: 0.0, 11.0: 0.5, 11.6: 0.5, 12.1: 0.0}

_SKY = (0.2, 0.4, 0.72)
_GREY, _SLATE = (0.55, 0.6, 0.66), (0.1, 0.22, 0.5)


def build(scene: Scene) -> Report:
    stage.begin(scene, len(FRAMES), _SKY)
    path = manoeuvres.fly_plan(manoeuvres.weave(55), (len(FRAMES) - 1) / FPS, FPS)
    add_landscape(scene, path.positions)
    target = _add_target(scene, path)

    fighter = build_jet(scene, "Fighter", _GREY, _SLATE)
    fighter.location = START
    settings = api.make_aircraft(fighter)
    settings.distance, settings.tracer_width = 85.0, 0.45
    settings.fire_rate = 22.0  # out of step with the frames, or the tracers would stand still
    api.add_target(fighter, target, radius=HIT_RADIUS)
    for name, keys, interpolation in (
        ("trigger", TRIGGER, "CONSTANT"),
        ("stick_pitch", STICK, "LINEAR"),
    ):
        frames, values = [1 + FPS * second for second in keys], list(keys.values())
        write_keys(fighter, f"sinew.aircraft.{name}", frames, values, interpolation)
    report = api.bake(scene)

    predictor = api.predictor_of(fighter)
    assert predictor
    add_control_surfaces(scene, fighter, _SLATE, predictor)
    add_hud(scene, _add_chase_camera(scene, fighter), fighter, predictor)
    return report


def _add_target(scene: Scene, path: manoeuvres.Path) -> Object:
    target = build_jet(scene, "Target", stage.RED, stage.IVORY)
    write_keys(target, "location", FRAMES, path.positions)
    channel, rotations = rotation_keys(path.attitudes, target.rotation_mode)
    write_keys(target, channel, FRAMES, rotations)
    rates = np.array(list(map(turn_between, path.attitudes[:-1], path.attitudes[1:]))) * FPS
    for axis, stick in zip(("Pitch", "Yaw", "Roll"), (rates / AGILE.limits).T, strict=True):
        target[f"Stick {axis}"] = 0.0
        write_keys(target, f'["Stick {axis}"]', FRAMES[1:], stick)
    add_control_surfaces(scene, target, stage.IVORY, target)
    return target


def _add_chase_camera(scene: Scene, fighter: Object) -> Object:
    """It rides behind the fighter but takes only part of its bank, so that the roll shows."""
    boom = stage.add_object(scene, "Camera Boom")
    stage.constrain(boom, "COPY_LOCATION", target=fighter)
    stage.constrain(boom, "COPY_ROTATION", target=fighter, use_y=False, euler_order="YXZ")
    stage.constrain(boom, "COPY_ROTATION", target=fighter, influence=0.45)
    camera = stage.add_camera(scene, (0, -50, 10.5), (0, 40, -3.2), LENS)
    camera.parent = boom
    optics = cast(Camera, camera.data)
    optics.clip_start, optics.clip_end = 2.0, 60_000
    return camera
