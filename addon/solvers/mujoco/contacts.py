"""Turns MuJoCo's soft contacts and limits into firm ones that look one step ahead.

Each row is told the speed at which it may close: just enough to land on the surface at the end of
the step. So nothing sinks in, and nothing passes through a thin wall.
"""

from typing import Any

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.shot import STANDABLE, Shot
from .model import Built
from .scenery import Scenery
from .tally import Tally
from .touches import Found, Surfaces

_RECOVERY = 0.4  # the share of a penetration that is undone in each step
_PUSH_OUT = 0.8  # sizes a second, at most
_NEGLIGIBLE, _EXPEL = 0.0012, 0.03  # sizes: the least and the most that is undone at once
_TURN_BACK = 1.0  # radians a second, from past a limit: faster, and a narrow one would rattle
_SQUEEZE = 8.0  # weights: the most that a contact pushes on what a keyframed body drags along
_ANY_SPEED = 1e4  # stands for an infinite one, which switches a contact off


class Contacts:
    def __init__(
        self, built: Built, data: Any, shot: Shot, scenery: Scenery, surfaces: Surfaces
    ) -> None:
        self._model, self._data, self._figures = built.model, data, built.figures
        self._shot, self._scenery, self._surfaces = shot, scenery, surfaces
        self._rate = 1 / built.model.opt.timestep
        self._size = max(character.size for character in shot.characters)
        self._bounces = np.zeros(len(surfaces.skins))
        self._tops = np.full(len(surfaces.skins), np.inf)
        for collider, fixture in zip(shot.colliders, built.fixtures, strict=True):
            if collider.is_convex and not collider.moves:
                self._tops[fixture.geom] = collider.pose[0].apply(collider.vertices[0])[:, 2].max()
        levels = np.sort(self._tops[np.isfinite(self._tops)])
        self._has_tiles = bool((np.diff(levels) < max(c.sink for c in shot.characters)).any())
        self._turns_back = -_TURN_BACK * built.model.tendon_user[:, 0]
        self.tally = Tally(surfaces, len(shot.characters), built.model.opt.timestep)
        self._pending: tuple[Found, Array, Any, int] | None = None

    def begin(self, commands: list[Command], tolerances: Array) -> None:
        surfaces, keyframed = self._surfaces, [command.keyframed for command in commands]
        self._passing = self._passing_pairs(commands)
        for figure, command in zip(self._figures, commands, strict=True):
            self._bounces[figure.geoms] = command.bounce
        self._can_bounce = any(command.bounce for command in commands)
        self._tolerances, self._recovery, self._push_out = tolerances, _RECOVERY, _PUSH_OUT
        self._gives_way, self._squeeze = ~surfaces.is_scenery, None
        if any(bodies.any() for bodies in keyframed):
            self._squeeze = np.full(len(surfaces.skins), np.inf)
            cast = zip(self._shot.characters, self._figures, keyframed, strict=True)
            for character, figure, bodies in cast:
                self._gives_way[figure.geoms] = ~bodies[surfaces.bodies[figure.geoms]]
                if bodies.any():
                    self._squeeze[figure.geoms] = _SQUEEZE * character.weight

    def tighten(self, row: int) -> None:
        """Rewrite the rows of limits and contacts, between `mj_step1` and `mj_step2`."""
        data, self._pending = self._data, None
        start, first = data.ne, data.ne + data.nl
        wanted, speeds = data.efc_aref, data.efc_vel
        if first > start:
            back = self._turns_back[data.efc_id[start:first]]
            closing = self._closing(data.efc_pos[start:first], back)
            np.multiply(closing + speeds[start:first], -self._rate, out=wanted[start:first])
        if len(wanted) > first:
            self._tighten_contacts(
                row, first, wanted[first:].reshape(-1, 3), speeds[first:].reshape(-1, 3)
            )

    def is_inside(self) -> bool:
        """After `mj_collision` on the frame itself: whether a body has to be moved out."""
        found, gaps = self._left = self._gaps(-1)
        if not len(sides := found.sides[gaps < -_NEGLIGIBLE * self._size]):
            return False
        owners = self._surfaces.characters[sides]
        return bool(((owners[:, 0] != owners[:, 1]) & self._gives_way[sides].any(1)).any())

    def expel(self) -> None:
        """As `tighten` on the frame itself, to undo penetration at once."""
        self._recovery, self._push_out = 1.0, _EXPEL * self._rate
        self.tighten(-1)

    def _passing_pairs(self, commands: list[Command]) -> Array | None:
        """(surfaces, surfaces): which go through each other, if any do."""
        if not any(command.passes for command in commands):
            return None
        surfaces = self._surfaces
        table = np.zeros((len(surfaces.skins),) * 2, bool)
        for index, command in enumerate(commands):
            for other, bodies in command.passes:
                own = (surfaces.characters == index) & np.isin(surfaces.bodies, bodies)
                table |= np.outer(own, surfaces.characters == other)
        return np.asarray(table | table.T)

    def _closing(self, gaps: Array, back: Array | float) -> Array:
        """The speed at which each gap may close. It is at least `back`, which is negative."""
        return np.asarray(np.maximum(np.maximum(gaps, self._recovery * gaps) * self._rate, back))

    def _gaps(self, row: int) -> tuple[Found, Array]:
        """The contacts, and how far each may close. That is infinite if it does not count."""
        found = self._surfaces.find(self._data)
        sides, gaps, slots = self._surfaces.sort(found)
        tolerance = self._tolerances[row].take(slots)
        gaps += tolerance
        gaps[np.minimum(tolerance, gaps) > 0] = np.inf
        if self._passing is not None:
            gaps[self._passing[sides[:, 0], sides[:, 1]]] = np.inf
        if self._has_tiles:
            gaps[self._is_between_tiles(found, row)] = np.inf
        return found, gaps

    def _tighten_contacts(self, row: int, first: int, wanted: Array, speeds: Array) -> None:
        """`wanted` accelerations and `speeds` are (contacts, 3): apart, and along the surface."""
        found, gaps = self._gaps(row)
        sides, contact = found.sides, self._data.contact
        solved = slice(None) if len(wanted) == len(gaps) else contact.efc_address >= 0
        self._pending = found, gaps, solved, first
        closing = self._closing(gaps[solved], -self._push_out * self._size)
        if self._squeeze is not None:
            closing[~self._gives_way[sides[solved]].any(1)] = np.inf
        if self._scenery.deforms:
            self._add_deformation(speeds, solved)
        impact = np.maximum(-speeds[:, 0] - closing, 0)
        if self._can_bounce:
            bounce = self._bounces[sides[solved]].max(1) * speeds[:, 0]
            bounce *= np.not_equal(*self._surfaces.characters[sides[solved]].T)
            closing = np.where((impact > 0) & (bounce < -0.15), bounce, closing)
        # MuJoCo's friction cone lifts what slides. Allowing for the slip that is to come undoes it.
        friction = contact.friction[solved, 0]
        slip = np.maximum(np.hypot(speeds[:, 1], speeds[:, 2]) - friction * impact, 0)
        np.multiply(speeds, -self._rate, out=wanted)
        wanted[:, 0] -= np.minimum(closing + friction * slip, _ANY_SPEED) * self._rate
        if self._squeeze is not None:
            self._limit_force(first, sides[solved], wanted)

    def note(self) -> None:
        """After `mj_step2`: remember the contacts, and how hard they pushed."""
        if self._pending:
            found, gaps, solved, first = self._pending
            forces = np.zeros(len(gaps))
            forces[solved] = self._data.efc_force[first::3]
            self.tally.add(found, self._data.contact.pos, np.minimum(-gaps, 1e-9), forces)

    def note_depths(self) -> None:
        """After `is_inside`: remember what is left of the penetrations."""
        found, gaps = self._left
        self.tally.add(found, self._data.contact.pos, -gaps, np.zeros(len(gaps)))

    def _add_deformation(self, speeds: Array, solved: Any) -> None:
        """MuJoCo takes a rigid flex to move only with its body."""
        contact = self._data.contact
        flexes, elements = contact.flex[solved, 1], contact.elem[solved, 1]
        soft = flexes >= 0
        velocities = self._scenery.velocities(flexes[soft], elements[soft])
        speeds[soft] += rot.dot(contact.frame[solved][soft].reshape(-1, 3, 3), velocities[:, None])

    def _is_between_tiles(self, found: Found, row: int) -> Array:
        """Contacts of a sunken foot with the side of the next piece of a level floor."""
        below_top = self._tops[found.sides].min(1) - self._data.contact.pos[:, 2]
        sunk = self._tolerances[row][self._surfaces.ground_slot[found.sides].max(1)]
        return np.asarray(
            (np.abs(found.normals[:, 2]) < STANDABLE) & (below_top < sunk) & (sunk > 0)
        )

    def _limit_force(self, first: int, sides: Array, wanted: Array) -> None:
        data = self._data
        assert self._squeeze is not None
        firmness, softness = data.efc_D[first:].reshape(-1, 3), data.efc_R[first:].reshape(-1, 3)
        demand = firmness[:, 0] * np.maximum(wanted[:, 0], 1e-9)
        share = np.minimum(self._squeeze[sides].min(1) / demand, 1)[:, None]
        firmness *= share
        softness /= share
