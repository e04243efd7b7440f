"""Turns MuJoCo's soft contacts and limits into firm ones that look one step ahead.

Each row is told the speed at which it may close: just enough to land on the surface at the end of
the step. So nothing sinks in, and nothing passes through a thin wall.
"""

from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.shot import STANDABLE, Shot
from ...ragdoll.model.take import Contact
from .model import Built
from .scenery import Scenery
from .touches import Found, Surfaces

_RECOVERY = 0.4  # the share of a penetration that is undone in each step
_PUSH_OUT = 0.8  # sizes a second, at most
_NEGLIGIBLE, _EXPEL = 0.0012, 0.03  # sizes: the least and the most that is undone at once
_TURN_BACK = 1.0  # radians a second, from past a limit: faster, and a narrow one would rattle
_SQUEEZE = 8.0  # weights: the most that a contact pushes on what a keyframed body drags along
_DEPTH = attrgetter("depth")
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
        for character, figure in zip(shot.characters, built.figures, strict=True):
            self._bounces[figure.geoms] = character.prop.bounce if character.prop else 0
        self._can_bounce = bool(self._bounces.any())
        self._tops = np.full(len(surfaces.skins), np.inf)
        for collider, fixture in zip(shot.colliders, built.fixtures, strict=True):
            if collider.is_convex and not collider.moves:
                self._tops[fixture.geom] = collider.pose[0].apply(collider.vertices[0])[:, 2].max()
        levels = np.sort(self._tops[np.isfinite(self._tops)])
        self._has_tiles = bool((np.diff(levels) < max(c.sink for c in shot.characters)).any())
        self._turns_back = -_TURN_BACK * built.model.tendon_user[:, 0]
        self._seen: list[tuple[Array, ...]] = []
        self._pending: tuple[Found, Array, Any, int] | None = None

    def begin(self, commands: list[Command], tolerances: Array) -> None:
        surfaces, keyframed = self._surfaces, [command.keyframed for command in commands]
        self._passing = self._passing_pairs(commands)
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

    def has_pushed(self) -> bool:
        """Whether anything outside a character has pushed on it, or would have, since `begin`."""
        owners = self._surfaces.characters
        return any(
            (((forces > 0) | (depths > 0)) & (owners[sides[:, 0]] != owners[sides[:, 1]])).any()
            for sides, _, _, depths, forces in self._seen[::-1]
        )

    def expel(self) -> bool:
        """As `tighten` on the frame itself, to undo penetration at once. Says if there is any."""
        self._recovery, self._push_out = 1.0, _EXPEL * self._rate
        self.tighten(-1)
        if not self._pending:
            return False
        found, gaps, *_ = self._pending
        owners = self._surfaces.characters[found.sides]
        is_in = gaps < -_NEGLIGIBLE * self._size
        return bool(
            (is_in & (owners[:, 0] != owners[:, 1]) & self._gives_way[found.sides].any(1)).any()
        )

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

    def _tighten_contacts(self, row: int, first: int, wanted: Array, speeds: Array) -> None:
        """`wanted` accelerations and `speeds` are (contacts, 3): apart, and along the surface."""
        data, contact = self._data, self._data.contact
        found = self._surfaces.find(data)
        sides, gaps, slots = self._surfaces.sort(found)
        tolerance = self._tolerances[row][slots]
        gaps += tolerance
        gaps[(tolerance > 0) & (gaps > 0)] = np.inf
        if self._passing is not None:
            gaps[self._passing[sides[:, 0], sides[:, 1]]] = np.inf
        if self._has_tiles:
            gaps[self._is_between_tiles(found, row)] = np.inf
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
            self._remember(found, np.minimum(-gaps, 1e-9), forces)

    def note_depths(self) -> None:
        """After `expel`: remember what is left of the penetrations."""
        if self._pending:
            found, gaps, *_ = self._pending
            self._remember(found, -gaps, np.zeros(len(gaps)))

    def _remember(self, found: Found, depths: Array, forces: Array) -> None:
        self._seen.append(
            (found.sides, found.normals, self._data.contact.pos.copy(), depths, forces)
        )

    def collect(self, frame: int) -> list[tuple[Contact, ...]]:
        """For each character, its bodies' contacts since `begin`: one for each thing touched."""
        surfaces, seen, self._seen = self._surfaces, self._seen, []
        contacts: list[dict[tuple[int, str], Contact]] = [{} for _ in self._figures]
        if not seen:
            return [() for _ in contacts]
        sides, normals, points, depths, forces = map(np.concatenate, zip(*seen, strict=True))
        owners = surfaces.characters[sides]
        rows = np.flatnonzero((owners[:, 0] != owners[:, 1]) & ((forces > 0) | (depths > 0)))
        rows = rows[np.lexsort((forces[rows], np.maximum(depths[rows], 0)))]
        depths = depths - (surfaces.skins + surfaces.shells)[sides].sum(1)
        # The deepest row of each pair of surfaces stands for it, with the impulse of them all.
        keys = sides[rows] @ [len(surfaces.skins), 1]
        _, firsts, pairs = np.unique(keys, return_index=True, return_inverse=True)
        deepest, impulses = np.zeros(len(firsts), int), np.zeros((len(firsts), 3))
        deepest[pairs] = rows
        np.add.at(impulses, pairs, forces[rows, None] * normals[rows] / self._rate)
        for index in firsts.argsort().tolist():
            row, impulse = deepest[index], impulses[index]
            pair = sides[row].tolist()
            for own, other, sign in ((*pair, -1), (*pair[::-1], 1)):
                if (owner := surfaces.characters[own]) >= 0:
                    key = int(surfaces.bodies[own]), surfaces.names[other]
                    point, normal = points[row].copy(), sign * normals[row]
                    contact = Contact(
                        frame, *key, point, normal, float(depths[row]), sign * impulse
                    )
                    if earlier := contacts[owner].get(key):
                        total = earlier.impulse + contact.impulse
                        contact = replace(max(earlier, contact, key=_DEPTH), impulse=total)
                    contacts[owner][key] = contact
        return [tuple(found.values()) for found in contacts]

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
