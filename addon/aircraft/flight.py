"""One aircraft's simulation: from samples at frames to fixed steps, and back."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ..aim.airframe import RATE, Craft
from ..aim.pilot import Route
from ..aim.sortie import Record, Sortie, stack
from ..aim.track import Hitbox, Track, interpolate, step_times
from ..aim.vectors import NOSE, Array, length
from ..scene.timing import key_times
from ..settings.aircraft import aircraft_of
from . import translate
from .sampling import Samples

_EXACTLY = 1e-6  # keeps rounding from putting a time just before the frame or step that it is on


@dataclass(frozen=True)
class Flight:
    obj: Object
    frames: range
    key_times: Array  # of the frames
    fps: float
    sortie: Sortie
    log: Record  # a row for each step
    own_matrices: Array

    @property
    def times(self) -> Array:
        return np.arange(len(self.frames)) / self.fps

    def at_frames(self, values: Array) -> Array:
        """One value a step as one a frame: flags as they last were, the rest interpolated."""
        if values.dtype == bool:
            steps: Array = (self.times * RATE + _EXACTLY).astype(int)
            return values[steps]
        return interpolate(self.times, np.arange(len(values)) / RATE, values)

    def first_frame(self, flags: Array) -> int:
        """The frame in which a flag is first set."""
        return self.frames[0] + int(flags.argmax() / RATE * self.fps + _EXACTLY)

    def moves(self) -> Array:
        """For each frame, the rigid move from where the animation has the object to the flight."""
        own = self.own_matrices
        left, _, right = np.linalg.svd(self.at_frames(self.log.attitude))
        turns = left @ right @ translate.attitudes(aircraft_of(self.obj), own).transpose(0, 2, 1)
        moves = np.tile(np.eye(4), (len(own), 1, 1))
        moves[:, :3, :3] = turns
        moves[:, :3, 3] = self.at_frames(self.log.position) - (turns @ own[:, :3, 3:])[..., 0]
        moves[self.at_frames(self.log.on_route)] = np.eye(4)
        return moves


def simulate(scene: Scene, samples: Samples, frames: range) -> Generator[float, None, Flight]:
    fps = scene.render.fps / scene.render.fps_base
    own, times = np.array(samples.matrices), np.arange(len(frames)) / fps
    steps = step_times(times[-1])
    settings = aircraft_of(samples.obj)
    hitboxes = [
        Hitbox(Track.through(np.array(part.centres), fps), part.radius, part.target)
        for part in samples.parts
    ]
    route = Route(
        Track.through(own[:, :3, 3], fps),
        interpolate(steps, times, translate.attitudes(settings, own)),
        settings.path,
    )
    attitude = route.attitude(0)
    craft = Craft(
        translate.airframe(settings), own[0, :3, 3], attitude, attitude[:, NOSE], 0, route.rates(0)
    )
    if hitboxes:
        craft.speed = length(hitboxes[0].track.velocity[0])
    craft.speed = settings.speed or craft.speed
    has_route = settings.path == "KEEP" or (own != own[0]).any()
    options, gun = translate.options(settings), translate.gun(settings, scene, frames[0])
    sortie = Sortie(craft, options, gun, hitboxes, route if has_route else None)

    sticks = interpolate(steps, times, np.array(samples.sticks))
    records = []
    for step, time in enumerate(steps):
        frame = min(int(time * fps + _EXACTLY), len(frames) - 1)
        records.append(sortie.step(samples.triggers[frame], sticks[step], samples.targets[frame]))
        if step % RATE == 0:
            yield step / len(steps)
    return Flight(samples.obj, frames, key_times(scene, frames), fps, sortie, stack(records), own)
