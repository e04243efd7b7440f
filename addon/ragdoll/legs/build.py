"""The measurements of a body that stepping depends on."""

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import EARTH_GRAVITY, Character

_CORNERS = np.array([[0, 0], [1, 1], [1, -1], [-1, -1], [-1, 1]])  # ahead, and to the left
_BEVEL = 0.3  # how much higher than the sole's lowest point a corner may be, per unit of distance
_INWARD = 0.2  # share of the way from heel to ball, or back, at which a foot presses safely
_STUBBY = 0.45  # sizes: the least leg length that a biped's tolerances are scaled by
_HIP = 0.13  # legs from the middle to each hip of a person
_WAYS = np.array([[np.cos(a), np.sin(a), 0] for a in np.arange(32) * np.pi / 16])


class Build:
    """Legs step in two groups: left and right, or a trotting animal's diagonal pairs."""

    def __init__(self, character: Character) -> None:
        self.character, self.anatomy = character, character.bodies.anatomy
        self.legs = legs = self.anatomy.legs
        self.lengths = np.array([leg.length for leg in legs])
        self.leg = float(self.lengths.mean())
        self.unit = max(self.leg, _STUBBY * character.size * (len(legs) == 2))
        self.fold = self.leg**2 / self.unit  # the unit for bending: stubby legs have little room
        self.tall = float(character.centre(self.anatomy.rest)[2])  # of the centre of mass
        self.omega = (EARTH_GRAVITY / self.tall) ** 0.5  # the rate at which the body topples
        self.beat = (self.leg / EARTH_GRAVITY) ** 0.5  # seconds: about a quick step
        self.brisk = (EARTH_GRAVITY * self.leg) ** 0.5  # metres a second: a walk becomes a run
        indices = np.arange(len(legs))
        groups = (indices // 2 + indices) % 2
        self.groups = [np.flatnonzero(groups == group) for group in (0, 1)]
        self.feet, self.hips = [leg.foot for leg in legs], [leg.hip for leg in legs]
        self.knees = [leg.segments[-1] for leg in legs]  # the joints above the ankles
        self.sides = np.array([[leg.side] for leg in legs])
        self._points, self._owners = self._hulls()
        rest = self.anatomy.rest
        # How much further out each hip is than a person's. Steps add this to their reach.
        self.wide = max(rest.position[self.hips[0], 1] - _HIP * self.leg, 0) * (len(legs) == 2)
        self._lefts = rot.rotate(rot.inverse(rest.rotation[self.feet]), np.array([0.0, 1, 0]))
        upper = ~np.isin(np.arange(len(rest)), [body for leg in legs for body in leg.bodies])
        arms = rest.apply(character.bodies.centres)[upper] - character.centre(rest)
        self.inertia = float(character.bodies.masses[upper] @ rot.dot(arms, arms))  # of its trunk
        soles, ankles = self.soles(rest), self.ankles(rest)
        self.ankle = float(ankles.position[:, 2].mean())  # an ankle's height
        self.width = float(np.ptp(soles[..., 1], axis=1).mean())  # of a foot
        balls = soles[:, 1:3].mean(1) * LEVEL + UP * soles[:, 0]
        for ball, leg in zip(balls, legs, strict=True):
            ball[:2] = rest.position[leg.extremity[1], :2] if leg.extremity[1:] else ball[:2]
        self.balls = ankles.inverse().apply(balls)  # (legs, 3): what each foot rolls over
        pads = np.stack([soles[:, 3:].mean(1), balls], 1)
        pads += _INWARD * (pads[:, ::-1] - pads) * LEVEL
        self.pads = ankles[:, None].inverse().apply(pads)  # (legs, 2, 3): where heel and ball press

    def ankles(self, world: Pose) -> Pose:
        """The ankles' poses (..., legs) in a `world` pose (..., bodies)."""
        return Pose.join([leg.end_in(world)[..., None, :] for leg in self.legs], axis=-2)

    def lefts(self, ankles: Pose) -> Array:
        """(legs, 3): the level direction to the left of each foot."""
        return rot.unit(rot.rotate(ankles.rotation, self._lefts) * LEVEL)

    def soles(self, world: Pose) -> Array:
        """(legs, 5, 3): the lowest point of each foot, and the corners of what is nearly as low."""
        matrices = world.matrix()[self._owners]
        points = np.einsum("lpij,lpj->lpi", matrices[..., :3, :3], self._points)
        points += matrices[..., :3, 3]
        lefts = self.lefts(world[self.feet])
        ways = _BEVEL * _CORNERS @ np.stack([rot.cross(lefts, UP), lefts], 1) - UP
        furthest = (ways @ points.swapaxes(1, 2)).argmax(-1)
        return np.take_along_axis(points, furthest[..., None], 1)

    def _hulls(self) -> tuple[Array, Array]:
        """The feet's points (legs, points, 3) and their bodies (legs, points). Some may repeat."""
        feet = []
        for leg in self.legs:
            shapes = [shape for shape in self.character.shapes if shape.body in leg.extremity]
            points = [(s.pose[0] if s.is_rider else s.pose).apply(s.points) for s in shapes]
            owners = np.repeat([shape.body for shape in shapes], [len(own) for own in points])
            feet.append((np.concatenate(points), owners))
        most = max(len(owners) for _, owners in feet)
        points_of = np.array([np.resize(own, (most, 3)) for own, _ in feet])
        return points_of, np.array([np.resize(owners, most) for _, owners in feet])


def beyond(point: Array, hull: Array, margin: float = 0.0) -> Array:
    """The level vector to `point` from a `hull` (..., 3) grown by `margin`; zero if inside."""
    corners = (hull.reshape(-1, 3) - point) * LEVEL
    if (corners @ _WAYS.T).max(0).min() >= -margin:
        return np.zeros(3)
    edges = corners[:, None] - corners
    shares = np.clip(-rot.dot(corners, edges) / (rot.dot(edges, edges) + 1e-18), 0, 1)
    near = (corners + shares[..., None] * edges).reshape(-1, 3)
    way = -near[rot.dot(near, near).argmin()]
    return np.asarray(way - rot.at_most(way, margin))
