"""Measures of a take: how the body lies, when it is still, and how far it is from its idle."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..files.footage import Footage
from ..ragdoll.fitting.ragdoll import Ragdoll
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.easing import ease
from ..ragdoll.maths.pose import Pose, compose, decompose
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.anatomy import Anatomy

# In heights of the character.
_STILL = 0.02  # a second
_ARRIVED = 0.03  # from where it ends, after its last step: the rest of the way is eased
_LYING = 0.07  # the most room under the hips and the head
_FOOT_DOWN, _FOOT_SLOW, _STRIDE = 0.015, 0.25, 0.04  # room, speed, and the shortest step

_DOWN = 0.2  # of the way from the chest's lowest to its highest
_ON_ITS_FEET = 0.5  # the cosine of the hips' tilt
_FOLDED = 0.5  # of the distance from head to feet, standing
_JOINING = 0.4  # seconds over which what is left of the way to the idle is made up


@dataclass(frozen=True)
class Figure:
    """The character in the first pose of its idle. Its ragdoll is in metres."""

    ragdoll: Ragdoll
    scale: float  # metres a scene unit
    fps: float
    idle: Footage

    @cached_property
    def standing(self) -> Pose:
        return self.ragdoll.motion[0]

    @cached_property
    def outlines(self) -> list[Array]:
        """(points, 3) on each body."""
        shapes = self.ragdoll.shapes[: len(self.ragdoll.bodies)]
        return [shape.pose.apply(shape.points) for shape in shapes]

    @cached_property
    def floor(self) -> float:
        """Its height, under the lower foot."""
        feet = [body for leg in self.ragdoll.bodies.anatomy.legs for body in leg.extremity]
        return min(float(self.standing[b].apply(self.outlines[b])[:, 2].min()) for b in feet)

    @cached_property
    def height(self) -> float:
        tops = (self.standing[b].apply(each)[:, 2].max() for b, each in enumerate(self.outlines))
        return float(max(tops)) - self.floor


@dataclass(frozen=True)
class Motion:
    figure: Figure
    footage: Footage

    def __len__(self) -> int:
        return len(self.footage)

    def __getitem__(self, rows: slice) -> "Motion":
        return Motion(self.figure, self.footage[rows])

    @cached_property
    def bodies(self) -> Pose:
        """(frames, bodies), in metres."""
        ragdoll = self.figure.ragdoll
        bones = Pose.of(np.stack([self.footage.bones[name] for name in ragdoll.bodies.names], 1))
        return Pose(bones.position * self.figure.scale, bones.rotation) @ ragdoll.frames

    @cached_property
    def centres(self) -> Array:
        """(frames, bodies, 3), in heights."""
        return self.bodies.apply(self.figure.ragdoll.bodies.centres) / self.figure.height

    @cached_property
    def speeds(self) -> Array:
        """(frames, bodies), in heights a second, up to the next frame."""
        steps = np.diff(self.centres, axis=0, append=self.centres[-1:])
        return rot.length(steps) * self.figure.fps

    def room_under(self, bodies: tuple[int, ...]) -> Array:
        """(frames, bodies): between the floor and each, in heights."""
        lows = (
            self.bodies[:, b, None].apply(self.figure.outlines[b])[..., 2].min(1) for b in bodies
        )
        return np.asarray((np.stack(list(lows), 1) - self.figure.floor) / self.figure.height)

    def still_rows(self) -> Array:
        """Whether the trunk, the head and the limbs are. A tail or a pouch may go on swinging."""
        return np.asarray(self.speeds[:, self._main_bodies()].max(1) < _STILL)

    def down_rows(self) -> Array:
        """Whether the chest has come down to about its lowest."""
        heights = self.centres[:, self._anatomy.chest, 2]
        return np.asarray(heights < heights.min() + _DOWN * np.ptp(heights))

    def is_propped(self, row: int) -> bool:
        """Whether its hips or its head are off the floor. A chest may well bridge the two."""
        return bool(self[row : row + 1].room_under((0, self._anatomy.head)).max() > _LYING)

    def is_folded(self, row: int) -> bool:
        anatomy = self._anatomy
        feet = self.centres[[0, row]][:, [leg.foot for leg in anatomy.legs[:2]]].mean(1)
        standing, lying = rot.length(self.centres[[0, row], anatomy.head] - feet)
        return bool(lying < _FOLDED * standing)

    def up_in_chest(self, row: int) -> Array:
        """The way up, in the chest's front, left and top. On its back, that is its front."""
        anatomy = self._anatomy
        return np.asarray(rot.to_matrix(anatomy.turn(self.bodies[row], anatomy.chest))[2])

    def recoil(self) -> float:
        """How far the chest or the head is thrown, in heights."""
        upper = self.centres[:, [self._anatomy.chest, self._anatomy.head]]
        return float(rot.length(upper - upper[0]).max())

    def travel(self) -> float:
        """How far any foot gets from where it stood, in heights."""
        feet = self.centres[:, [leg.foot for leg in self._anatomy.legs]]
        return float(rot.length((feet - feet[0]) * rot.LEVEL).max())

    def footsteps(self) -> list[tuple[int, int]]:
        """The row and the foot of each landing after a step, while it is on its feet."""
        anatomy, found = self._anatomy, []
        tilts = rot.to_matrix(anatomy.turn(self.bodies))[:, 2, 2]
        is_up = tilts > _ON_ITS_FEET * rot.to_matrix(anatomy.turn(self.figure.standing))[2, 2]
        for leg in self._anatomy.legs:
            is_down = self.room_under(leg.extremity).min(1) < _FOOT_DOWN
            way = np.cumsum(self.speeds[:, leg.foot]) / self.figure.fps
            rows = np.flatnonzero(is_down & (self.speeds[:, leg.foot] < _FOOT_SLOW))
            landings = rows[np.diff(way[rows], prepend=0) > _STRIDE]
            found += [(row, leg.foot) for row in landings.tolist() if is_up[row]]
        return sorted(found)

    def last_place(self) -> Pose:
        """The move along the ground that takes the idle's hips to where this take's end."""
        start, end = self.figure.standing[0], self.bodies[-1, 0]
        turn = rot.unit(rot.multiply(end.rotation, rot.inverse(start.rotation)) * (1, 0, 0, 1))
        return Pose((end.position - rot.rotate(turn, start.position)) * rot.LEVEL, turn)

    def off_the_idle(self, place: Pose) -> Array:
        """(frames,): how far it is from the idle's first pose at `place`, in heights."""
        wanted = (place @ self.figure.standing).apply(self.figure.ragdoll.bodies.centres)
        gaps = rot.length(self.centres - wanted / self.figure.height)
        return np.asarray(gaps[:, self._main_bodies()].max(1))

    def ending_on_idle(self, place: Pose) -> "Motion":
        """Cut where it has arrived, and eased into the idle's first pose at `place`, exactly."""
        gaps, fps = rot.length(self.centres - self.centres[-1]), self.figure.fps
        is_away = gaps[:, self._main_bodies()].max(1) > _ARRIVED
        is_away[[row for row, _ in self.footsteps()]] = True
        arrived = int(np.flatnonzero(is_away).max(initial=0)) + 1
        length = min(arrived + round(_JOINING * fps) + 1, len(self))
        shares = ease(np.arange(length), max(length - 1 - _JOINING * fps, 0), length - 1)
        move = Pose(place.position / self.figure.scale, place.rotation).matrix()
        own, idle = self.footage[:length], self.figure.idle[:1].moved(move)
        bones = {name: _mixed(track, idle.bones[name], shares) for name, track in own.bones.items()}
        parts = {
            n: _mixed(track, idle.parts.get(n, track), shares) for n, track in own.parts.items()
        }
        shapes = {
            name: track + (idle.shapes.get(name, track) - track) * shares[:, None]
            for name, track in own.shapes.items()
        }
        return Motion(self.figure, replace(own, bones=bones, parts=parts, shapes=shapes))

    @property
    def _anatomy(self) -> Anatomy:
        return self.figure.ragdoll.bodies.anatomy

    def _main_bodies(self) -> list[int]:
        anatomy = self._anatomy
        limbs = (body for limb in anatomy.limbs for body in limb.bodies)
        return [*anatomy.trunk, *anatomy.neck, *limbs]


def _mixed(track: Array, goal: Array, shares: Array) -> Array:
    """Matrices (frames, 4, 4), each that share of the way to `goal`."""
    (pose, scale), (goal_pose, goal_scale) = decompose(track), decompose(goal)
    return compose(pose.mix(goal_pose, shares), scale + (goal_scale - scale) * shares[:, None])
