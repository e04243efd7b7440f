"""Baking every aircraft in a scene."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ..aim.vectors import Array
from ..errors import SinewError
from ..progress import portion
from ..ragdoll.report.report import Finding
from . import findings, outputs
from .flight import Flight, simulate
from .keys import key_flight, key_predictor
from .rig import aircraft_in, lineage
from .sampling import Samples, sample
from .tracers import key_tracers


@dataclass(frozen=True)
class Flights:
    """What was flown. Nothing in the scene changes until `write`."""

    scene: Scene
    flights: tuple[Flight, ...]
    warnings: tuple[Finding, ...]
    notes: tuple[Finding, ...]

    def matrices(self) -> dict[Object, Array]:
        """Each aircraft in the world, (frames, 4, 4), as it will be once it is written."""
        return {flight.obj: flight.moves() @ flight.own_matrices for flight in self.flights}

    def write(self) -> None:
        outputs.remove(outputs.abandoned(self.scene))
        for flight in sorted(self.flights, key=lambda flight: len(lineage(flight.obj))):
            key_flight(self.scene, flight)
            key_predictor(self.scene, flight)
            key_tracers(self.scene, flight)


def fly(scene: Scene, frames: range) -> Generator[float, None, Flights]:
    """Sample and simulate the scene's aircraft, yielding the fraction that is done."""
    aircraft = aircraft_in(scene)
    if not aircraft:
        return Flights(scene, (), (), ())
    if not frames:
        raise SinewError("There are no frames to bake. Put the end of the range after its start.")
    waiting = yield from portion(sample(scene, aircraft, frames), 0.0, 0.5)
    flights: list[Flight] = []
    warnings: list[Finding] = []
    moves: dict[Object, Array] = {}
    while waiting:
        # An aircraft flies after those that it chases or rides on, so that it sees their flights.
        unflown = {samples.obj for samples in waiting}
        samples = min(waiting, key=lambda samples: len(unflown.intersection(_needs(samples))))
        waiting = [other for other in waiting if other is not samples]
        for other in unflown.intersection(_needs(samples)):
            warnings.append(findings.mutual_chase(samples.obj, other))
        animated = np.array(samples.matrices)
        _carry(samples, moves)
        start, end = (0.5 + (len(flights) + done) / len(aircraft) / 2 for done in (0, 1))
        flight = yield from portion(simulate(scene, samples, frames), start, end)
        moves[samples.obj] = flight.moves() @ flight.own_matrices @ np.linalg.inv(animated)
        flights.append(flight)
        warnings += findings.warnings(flight, any(samples.triggers))
    return Flights(scene, tuple(flights), tuple(warnings), tuple(map(findings.score, flights)))


def _needs(samples: Samples) -> Iterator[Object]:
    for obj in (samples.obj.parent, *(part.obj for part in samples.parts)):
        yield from lineage(obj)


def _carry(samples: Samples, moves: dict[Object, Array]) -> None:
    """Move whatever rides on an aircraft that has been flown along with that aircraft."""

    def move_of(obj: Object | None) -> Array | None:
        return next((moves[carrier] for carrier in lineage(obj) if carrier in moves), None)

    if (move := move_of(samples.obj.parent)) is not None:
        samples.matrices = list(move @ samples.matrices)
    for part in samples.parts:
        if (move := move_of(part.obj)) is not None:
            part.centres = list(
                np.einsum("fij,fj->fi", move[:, :3, :3], part.centres) + move[:, :3, 3]
            )
