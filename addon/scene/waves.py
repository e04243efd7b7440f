"""Simulates a carrier before what it carries, which then starts from the carrier's result.

Whatever carries nothing is simulated again in each wave, so that it meets what is carried.
If a carried collider, field or blast was not where its carrier took it, all is simulated again.
"""

from collections.abc import Callable, Generator
from dataclasses import fields, replace

import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..progress import portion
from ..ragdoll.fitting.padding import padding
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.shot import Character, Mode, Reflexes, Shape, Shot
from ..ragdoll.model.take import Run
from ..ragdoll.report.holding import as_played
from ..ragdoll.report.outcome import CharacterResult
from .blending import blended
from .carried_scenery import carried_scenery, misplaced, passing_own_colliders, with_scenery_at
from .read.reading import Reading, carried
from .write.physics_rig import simulated_matrices

Outcomes = list[CharacterResult]  # one for each source


def in_waves(
    scene: Scene, reading: Reading, frames: range, run: Callable[[Shot], Run]
) -> Generator[float, None, tuple[Reading, Outcomes]]:
    """Simulate all. Also returns `reading`, with what is carried moved onto its carrier."""
    hung = carried_scenery(scene, reading)
    if not hung:
        return (yield from _simulate(reading, frames, run, {}))
    reading, fixed = passing_own_colliders(reading, hung), dict[Object, CharacterResult]()
    for turn in range(len(hung) + 1):
        work = _simulate(reading, frames, run, fixed)
        done, outcomes = yield from portion(work, 1 - 0.5**turn, 1 - 0.5 ** (turn + 1))
        by_source, results = dict(zip(done.sources, outcomes, strict=True)), {}
        for source in set().union(*hung.values()):
            results[source] = yield from portion(_matrices(done, source, by_source[source]), 0, 0)
        if not (moved := misplaced(reading, hung, results)):
            break
        # A blast changes nothing before its frame, so its carrier is free to be thrown by it.
        blasts = {obj: at for obj, at in moved.items() if settings.of(obj).blast.is_blast}
        carriers = set[Object]() if blasts else set().union(*map(hung.__getitem__, moved))
        while carriers := (carriers & by_source.keys()) - fixed.keys():
            fixed |= {source: by_source[source] for source in carriers}
            carriers = set().union(*map(reading.carriage.carriers.__getitem__, carriers))
        reading = with_scenery_at(scene, reading, blasts or moved)
    return done, outcomes


def _simulate(
    reading: Reading,
    frames: range,
    run: Callable[[Shot], Run],
    fixed: dict[Object, CharacterResult],
) -> Generator[float, None, tuple[Reading, Outcomes]]:
    """Simulate wave after wave. The sources that are `fixed` only play that result."""
    sources, waves = reading.sources, reading.carriage.waves(reading.sources)
    carriers = {carrier for source in sources for carrier in reading.carriage.carriers[source]}
    outcomes, settled = dict(fixed), dict[Object, Array]()
    pads = _pads(reading)
    for number, wave in enumerate(waves):
        reading = yield from carried(reading, wave, settled)
        puppets = settled.keys() | fixed.keys()
        cast = {
            source: _puppet(outcomes[source]) if source in puppets else character
            for source, character in zip(sources, reading.shot.characters, strict=True)
            if source in outcomes or source in wave
        }
        padded = (
            replace(c, shapes=(*c.shapes, *pads[s])) if pads[s] and s not in puppets else c
            for s, c in cast.items()
        )
        work = run(replace(reading.shot, characters=tuple(padded)))
        take = yield from portion(work, number / len(waves), (number + 1) / len(waves))
        for (source, character), performance in zip(cast.items(), take, strict=True):
            if source not in puppets:
                outcomes[source] = blended(reading, source, character, performance, frames)
        for source in carriers.intersection(wave):
            settled[source] = yield from _matrices(reading, source, outcomes[source])
    return reading, [outcomes[source] for source in sources]


def _matrices(
    reading: Reading, source: Object, outcome: CharacterResult
) -> Generator[float, None, Array]:
    ragdoll, placement = reading.ragdolls[reading.sources.index(source)], reading.recording.matrices
    work = simulated_matrices(
        source, ragdoll, outcome, placement[source], reading.scale, reading.shot.fps
    )
    return (yield from work)[0]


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
    """A character that plays `outcome`, pushes what it meets, and gives way to nothing."""
    character = outcome.character
    controls, directions = character.controls, character.directions
    ones, full = np.ones_like(controls.strength), np.ones_like(directions.strength, float)
    return replace(
        character,
        motion=outcome.motion,
        controls=replace(controls, mode=np.full_like(controls.mode, Mode.KEYFRAMED), strength=ones),
        directions=replace(directions, strength=full, knock_down_speed=np.inf * full),
        reflexes=Reflexes(*(0 * full for _ in fields(Reflexes))),
        hits=(),
        acts=(),
        holds=tuple(as_played(hold, outcome.performance) for hold in character.holds),
        blasts=(),
        pins={},
        aims={},
        self_collision=False,
    )
