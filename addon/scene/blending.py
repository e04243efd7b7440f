"""Mixes a character's result with its animation by its Blend."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ..ragdoll.fitting.bones import shown_motion
from ..ragdoll.geometry.ground import Ground
from ..ragdoll.maths.easing import ease
from ..ragdoll.model.shot import Character
from ..ragdoll.model.take import Event, Performance
from ..ragdoll.planning.landing import landed, landing_frames, without_jumps
from ..ragdoll.planning.retiming import lag_behind
from ..ragdoll.report.hanging import hung
from ..ragdoll.report.outcome import CharacterResult
from ..ragdoll.report.steps import stood_on
from .read.depths import as_shown
from .read.reading import Reading

_SEEN = 0.02  # sizes from the animation, beyond which blending back is worth a note


def blended(
    reading: Reading, source: Object, character: Character, performance: Performance, frames: range
) -> CharacterResult:
    """The result as it is shown.

    Each body's Blend in it includes the Blend of the whole character.
    """
    fps, ground = reading.shot.fps, Ground(reading.shot.colliders).of(character)
    blend = without_jumps(reading.recording.track(source, "sinew.blend"), fps)
    if _lands_by_itself(reading, source, character):
        count = landing_frames(len(frames), fps)
        blend = np.minimum(blend, ease(np.arange(len(frames))[::-1] / count))
        away = performance.motion.position[-count:] - character.motion.position[-count:]
        if np.abs(away).max() > _SEEN * character.size:
            landing = Event(len(frames) - 1 - count, "landed")
            performance = replace(performance, events=(*performance.events, landing))
    motion = shown_motion(character, performance)
    if (blend < 1).any():
        motion = landed(character, motion, blend, ground, fps)
        controls = replace(character.controls, blend=character.controls.blend * blend[:, None])
        character = replace(character, controls=controls)
    if (character.controls.blend < 1).any():
        performance = as_shown(character, performance, motion, ground)
    steps = stood_on(character, motion, (character.level or character).motion, ground.colliders)
    lag = lag_behind(character, performance.lag)
    events = (*performance.events, *steps, *hung(character, performance, ground))
    performance = replace(performance, lag=lag, events=events)
    return CharacterResult(character, performance, motion, frames)


def _lands_by_itself(reading: Reading, source: Object, character: Character) -> bool:
    """Whether the animation goes on after the bake, and nobody has keyed the way back to it."""
    goes_on = reading.played.frames[-1] > reading.recording.frames[-1]
    is_keyed = reading.recording.track(source, "sinew.blend")[-1] == 0
    return goes_on and not (is_keyed or character.prop or character.loop)
