"""Some seconds of a clip, at the rate at which Realism works."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.ground import Ground
from ...maths.pose import Pose
from ...maths.rotation import Array
from ...model.joint_space import to_world
from ...model.shot import Character
from ..optimiser.physique import Physique
from ..optimiser.support import Masses
from .wishes import Wishes

_LIGHT = 0.004  # of the whole mass: a joint that carries less is left alone
_MOST_JOINTS = 28  # besides the legs': the time goes with the cube of their number


@dataclass(frozen=True)
class Stretch:
    character: Character  # for its bodies and shapes
    ground: Ground
    rate: float  # rows a second
    # Tracks:
    frames: Array  # the character's nearest
    joints: Pose
    wishes: Wishes
    gravity: Array

    def __len__(self) -> int:
        return len(self.frames)

    def part(self, rows: Array) -> "Stretch":
        tracks = self.frames[rows], self.joints[rows], self.wishes.at(rows), self.gravity[rows]
        return Stretch(self.character, self.ground, self.rate, *tracks)

    @cached_property
    def world(self) -> Pose:
        return to_world(self.character.bodies, self.joints)

    @cached_property
    def physique(self) -> Physique:
        """The physique, whose freedoms are the same for every stretch of the character."""
        physique = Physique.of(self.character, self.frames)
        carried = physique.bodies.carried() @ (physique.shares * physique.solid)
        least = max(np.sort(carried)[-_MOST_JOINTS:][0], _LIGHT)
        anatomy, jointed = self.character.bodies.anatomy, carried >= least
        jointed[[body for limb in anatomy.arms for body in (*limb.segments, limb.foot)]] = True
        jointed[[body for leg in anatomy.legs for body in leg.bodies]] = True
        return physique.stiffened(jointed[:, None])

    @cached_property
    def points(self) -> Array:
        return self.physique.outline(self.world)

    @cached_property
    def masses(self) -> Masses:
        """The character's own masses, and those of what it carries."""
        own, loaded = Masses.of(self.physique, len(self)), np.flatnonzero(self.wishes.loads.any(0))
        spots = np.broadcast_to(own.spots, (*own.shares.shape, 3))
        return Masses(
            np.append(own.bodies, loaded),
            np.hstack([spots, self.wishes.load_spots[:, loaded]]),
            np.hstack([own.shares, self.wishes.loads[:, loaded]]),
        )
