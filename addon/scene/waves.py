"""Simulates a carrier before what it carries, which then starts from the carrier's result.

Whatever carries nothing is simulated again in each wave, so that it meets what is carried.
"""

from collections.abc import Callable, Generator
from dataclasses import fields, replace

import numpy as np
from bpy.types import Object

from ..progress import portion
from ..ragdoll.fitting.padding import padding
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.shot import Character, Mode, Reflexes, Shape, Shot
from ..ragdoll.model.take import Run
from ..ragdoll.report.holding import as_played
from ..ragdoll.report.outcome import CharacterResult
from .blending import blended
from .read.reading import Reading, carried
from .write.physics_rig import simulated_matrices

Outcomes = list[CharacterResult]  # one for each source


def in_waves(
    reading: Reading, frames: range, run: Callable[[Shot], Run]
) -> Generator[float, None, tuple[Reading, Outcomes]]:
    """Returns the reading too, in which what is carried has been moved onto its carrier."""
    sources, waves = reading.sources, reading.carriage.waves(reading.sources)
    carriers = {carrier for source in sources for carrier in reading.carriage.carriers[source]}
    outcomes: dict[Object, CharacterResult] = {}
    settled: dict[Object, Array] = {}
    pads = _pads(reading)
    for number, wave in enumerate(waves):
        reading = yield from carried(reading, wave, settled)
        cast = {
            source: _puppet(outcomes[source]) if source in settled else character
            for source, character in zip(sources, reading.shot.characters, strict=True)
            if source in outcomes or source in wave
        }
        padded = (
            replace(c, shapes=(*c.shapes, *pads[s])) if pads[s] and s not in settled else c
            for s, c in cast.items()
        )
        work = run(replace(reading.shot, characters=tuple(padded)))
        take = yield from portion(work, number / len(waves), (number + 1) / len(waves))
        for (source, character), performance in zip(cast.items(), take, strict=True):
            if source not in settled:
                outcomes[source] = blended(reading, source, character, performance, frames)
        for source in carriers.intersection(wave):
            ragdoll = reading.ragdolls[sources.index(source)]
            settled[source] = yield from simulated_matrices(
                ragdoll, outcomes[source], reading.scale
            )
    return reading, [outcomes[source] for source in sources]


def _pads(reading: Reading) -> dict[Object, list[Shape]]:
    """For each source, the shapes that stand for the hair that it wears."""
    sources = reading.sources
    pads: dict[Object, list[Shape]] = {source: [] for source in sources}
    for source, worn in zip(sources, reading.shot.characters, strict=True):
        for carrier, ragdoll in zip(sources, reading.ragdolls, strict=True):
            if carrier.pose and reading.carriage.carriers[source] == {carrier}:
                pads[carrier] += padding(ragdoll.motion, worn)
    return pads


def _puppet(outcome: CharacterResult) -> Character:
    """It plays its result, pushes what it meets, and gives way to nothing."""
    character = outcome.character
    controls, directions = character.controls, character.directions
    ones, full = np.ones_like(controls.strength), np.ones_like(directions.strength, float)
    return replace(
        character,
        motion=outcome.motion,
        controls=replace(controls, mode=np.full_like(controls.mode, Mode.KEYFRAMED), strength=ones),
        directions=replace(directions, strength=full, knock_down_speed=np.inf * full),
        reflexes=Reflexes(*(0 * full for _ in fields(Reflexes))),
        legs=(),
        hits=(),
        holds=tuple(as_played(hold, outcome.performance) for hold in character.holds),
        blasts=(),
        pins={},
        aims={},
        self_collision=False,
    )
