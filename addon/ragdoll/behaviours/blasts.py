"""A blast throws every body outward, and sets the whole tumbling with its top away from it."""

from functools import cached_property
from zlib import crc32

import numpy as np

from ..control.behaviour import FALLING, Behaviour, Needs, Stage
from ..control.intent import Intent
from ..control.requests import Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.rotation import Array
from ..model.blast import Blast
from ..model.shot import EARTH_GRAVITY, Character, Hit

_TUMBLE = 1.3  # radians of tumble for each size of flight: a person lands on their back
_FASTEST_TUMBLE = 15.0  # radians a second: small debris would strobe
_SCATTER = 0.4  # by which the axis differs from one thing to the next, so that none fall alike
_FLING = 1.5  # a limb's extra speed a size from the trunk, as a share of the whole body's
_OFF_ITS_FEET = 2.0  # metres a second, which no step catches


class Blasts(Behaviour[None]):
    stage = Stage.FORCES

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.blasts)

    @classmethod
    def needs(cls, character: Character) -> Needs:
        places = character.motion.position
        speed = max(rot.length(b.velocities(places[b.frame])).max() for b in character.blasts)
        if not speed:  # the character may yet be pushed within range
            return Needs(rate=1.0)
        flight = float(speed**2 / EARTH_GRAVITY / character.size)  # the longest, on the level
        aside, down, up = FALLING.room
        return Needs(rate=1.0, room=(aside + 2 * flight, down, up + flight / 2))

    def wakes(self, senses: Senses) -> bool:
        return bool(self._felt(senses))

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        for blast in self._felt(senses):
            velocities = blast.velocities(senses.centres)
            whole = self.bodies.masses @ velocities / self.character.mass
            tumble, speed = self._tumble(blast, whole), float(rot.length(whole))
            velocities += rot.cross(tumble, senses.centres - senses.centre)
            velocities += self._fling(senses, whole)
            ask.hits += tuple(self._hits(senses, velocities, tumble))
            ask.tell("thrown", other=blast.name, value=speed)
            if blast.knocks_down and speed > _OFF_ITS_FEET and not self.character.prop:
                ask.fall, ask.is_fall_certain = blast.name, True

    def _felt(self, senses: Senses) -> list[Blast]:
        now = (blast for blast in self.character.blasts if blast.frame == senses.frame)
        return [blast for blast in now if blast.velocities(senses.centres).any()]

    def _tumble(self, blast: Blast, velocity: Array) -> Array:
        axis = rot.cross(rot.UP, rot.unit(velocity)) + _SCATTER * self._scatter[0]
        rate = min(_TUMBLE * float(rot.length(velocity)) / self.size, _FASTEST_TUMBLE)
        return blast.spin * rate * rot.unit(axis)

    def _fling(self, senses: Senses, velocity: Array) -> Array:
        """(bodies, 3): speeds with no momentum that spread the limbs, or it flies like a plank."""
        limbs = self.bodies.limbs()
        bases = senses.pose.position[limbs]
        reach = (limbs >= 0) * rot.length(senses.centres - bases) / self.size
        outward = rot.unit((bases - senses.centre) * rot.LEVEL)
        ways = rot.unit(outward - rot.unit(velocity) + self._scatter)
        fling = _FLING * rot.length(velocity) * reach[:, None] * ways
        return np.asarray(fling - self.bodies.masses @ fling / self.character.mass)

    @cached_property
    def _scatter(self) -> Array:
        """(bodies, 3): random directions that are the same in every bake."""
        random = np.random.default_rng(
            [self.character.seed, crc32(self.character.name.encode()) * bool(self.character.prop)]
        )
        return rot.unit(random.normal(size=(len(self.bodies), 3)))

    def _hits(self, senses: Senses, velocities: Array, tumble: Array) -> list[Hit]:
        """Two hits for each body: one on its centre, and one beside that for the spin."""
        bodies, rotations = self.bodies, senses.pose.rotation
        momenta = rot.dot(bodies.inertias, rot.rotate(rot.inverse(rotations), tumble)[:, None])
        radii = np.sqrt(np.trace(bodies.inertias, axis1=1, axis2=2) / bodies.masses)[:, None]
        across = rot.unit(rot.cross(momenta, np.eye(3)[np.abs(momenta).argmin(1)]))
        beside = rot.rotate(rotations, rot.cross(momenta, across) / radii)
        points = bodies.centres, bodies.centres + radii * across
        impulses = bodies.masses[:, None] * velocities - beside, beside
        return [
            Hit(senses.frame, body, point[body], impulse[body], weaken=0.0, recovery=0.0)
            for point, impulse in zip(points, impulses, strict=True)
            for body in range(len(bodies))
        ]
