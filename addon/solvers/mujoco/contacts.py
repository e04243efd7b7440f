"""Turns MuJoCo's soft contacts and limits into firm ones that look one step ahead.

Each row is told the speed at which it may close: just enough to land on the surface at the end of
the step. So nothing sinks in, and nothing passes through a thin wall.
"""

from typing import Any

import numpy as np

from ...ragdoll import rotation as rot
from ...ragdoll.rotation import Array
from ...ragdoll.shot import Contact, Shot
from .model import Built
from .scenery import Scenery
from .touches import STANDABLE, Surfaces, Touches

_RECOVERY = 0.4  # the share of a penetration that is undone in each step
_PUSH_OUT = 0.8  # sizes a second, at most
_TURN_BACK = 1.0  # radians a second, from past a limit: faster, and a narrow one would rattle
_SQUEEZE = 8.0  # weights: the most that a contact pushes on what a keyframed body drags along
_OFF = -1e7  # an acceleration that any motion exceeds


class Contacts:
    def __init__(
        self, built: Built, data: Any, shot: Shot, scenery: Scenery, surfaces: Surfaces
    ) -> None:
        self._model, self._data, self._figures = built.model, data, built.figures
        self._shot, self._scenery, self._surfaces = shot, scenery, surfaces
        self._step = built.model.opt.timestep
        self._size = max(character.size for character in shot.characters)
        self._bounces = np.zeros(len(surfaces.skins))
        for character, figure in zip(shot.characters, built.figures, strict=True):
            self._bounces[figure.geoms] = character.prop.bounce if character.prop else 0
        self._can_bounce = bool(self._bounces.any())
        self._tops = np.full(len(surfaces.skins), np.inf)
        for collider, fixture in zip(shot.colliders, built.fixtures, strict=True):
            if collider.is_convex and not collider.moves:
                self._tops[fixture.geom] = collider.pose[0].apply(collider.vertices[0])[:, 2].max()
        self._has_tiles = np.isfinite(self._tops).sum() > 1
        self._slopes = built.model.tendon_user[:, 0]
        self._seen: list[tuple[Array, ...]] = []
        self._pending: tuple[Touches, Array, Any, int] | None = None

    def begin(self, keyframed: list[Array], tolerances: Array) -> None:
        """Prepare a frame, given which bodies of each character are `keyframed`."""
        surfaces = self._surfaces
        self._tolerances = tolerances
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
        data, step = self._data, self._step
        limits, first = slice(data.ne, data.ne + data.nl), data.ne + data.nl
        self._pending = None
        if data.nl:
            gaps = data.efc_pos[limits]
            back = -_TURN_BACK * self._slopes[data.efc_id[limits]]
            closing = np.maximum(np.maximum(gaps, _RECOVERY * gaps) / step, back)
            data.efc_aref[limits] = (closing + data.efc_vel[limits]) / -step
        if data.nefc == first:
            return
        touches = self._surfaces.read(data)
        solved = (
            slice(None) if data.nefc - first == 3 * data.ncon else data.contact.efc_address >= 0
        )
        tolerance = self._tolerances[row][touches.slots]
        gaps = touches.gaps + tolerance
        is_off = (tolerance > 0) & (gaps > 0)
        if touches.is_false is not None:
            is_off |= touches.is_false
            gaps[touches.is_false] = np.inf
        if self._has_tiles:
            is_off |= self._is_between_tiles(touches, row, gaps)
        if self._squeeze is not None:
            is_off |= ~self._gives_way[touches.sides].any(1)

        speeds = self._speeds(first, solved)
        out = self._size * _PUSH_OUT
        closing = np.maximum(np.maximum(gaps, _RECOVERY * gaps) / step, -out)[solved]
        impact = np.maximum(-speeds[:, 0] - closing, 0)
        if self._can_bounce:
            bounce = self._bounces[touches.sides[solved]].max(1) * speeds[:, 0]
            closing = np.where((impact > 0) & (bounce < -0.15), bounce, closing)
        # MuJoCo's friction cone lifts what slides. Allowing for the slip that is to come undoes it.
        friction = data.contact.friction[solved, 0]
        slip = np.maximum(np.hypot(speeds[:, 1], speeds[:, 2]) - friction * impact, 0)
        wanted = data.efc_aref[first:].reshape(-1, 3)
        np.divide(speeds, -step, out=wanted)
        wanted[:, 0] -= (closing + friction * slip) / step
        wanted[is_off[solved], 0] = _OFF
        if self._squeeze is not None:
            self._limit_force(first, touches.sides[solved], wanted)
        self._pending = touches, gaps, solved, first

    def note(self, is_last: bool) -> None:
        """After `mj_step2`: remember which contacts pushed."""
        if self._pending:
            touches, gaps, solved, first = self._pending
            counts = gaps < 0
            counts[solved] |= self._data.efc_force[first::3] > 0
            if counts.any():
                columns = touches.sides, touches.normals, self._data.contact.pos, -gaps
                self._seen.append((*(column[counts] for column in columns), np.array(is_last)))

    def collect(self, frame: int) -> list[list[Contact]]:
        """For each character, its bodies' contacts since `begin`: one for each thing touched."""
        surfaces = self._surfaces
        found: list[dict[tuple[int, str], Contact]] = [{} for _ in self._figures]
        for sides, normals, points, depths, is_last in self._seen[::-1]:
            owners = surfaces.characters[sides]
            for index in np.flatnonzero(owners[:, 0] != owners[:, 1]).tolist():
                pair = sides[index].tolist()
                depth = depths[index] - surfaces.skins[pair].sum() - surfaces.shells[pair].sum()
                depth = depth if is_last else min(depth, 0.0)
                for own, other, sign in ((*pair, -1), (*pair[::-1], 1)):
                    if (owner := surfaces.characters[own]) >= 0:
                        key = int(surfaces.bodies[own]), surfaces.names[other]
                        if key not in found[owner] or max(found[owner][key].depth, 0) < depth:
                            normal = sign * normals[index]
                            found[owner][key] = Contact(frame, *key, points[index], normal, depth)
        self._seen = []
        return [list(contacts.values()) for contacts in found]

    def _speeds(self, first: int, solved: Any) -> Array:
        """(contacts, 3): apart, and along the surface."""
        data = self._data
        speeds: Array = data.efc_vel[first:].reshape(-1, 3)
        if self._scenery.deforms:
            contact = data.contact
            flexes, elements = contact.flex[solved, 1], contact.elem[solved, 1]
            soft = flexes >= 0
            velocities = self._scenery.velocities(flexes[soft], elements[soft])
            speeds[soft] += rot.dot(
                contact.frame[solved][soft].reshape(-1, 3, 3), velocities[:, None]
            )
        return speeds

    def _is_between_tiles(self, touches: Touches, row: int, gaps: Array) -> Array:
        """Contacts of a sunken foot with the side of the next piece of a level floor."""
        below_top = self._tops[touches.sides].min(1) - self._data.contact.pos[:, 2]
        sunk = self._tolerances[row][self._surfaces.ground_slot[touches.sides].max(1)]
        is_hidden: Array = (touches.rise < STANDABLE) & (below_top < sunk) & (sunk > 0)
        gaps[is_hidden] = np.inf
        return is_hidden

    def _limit_force(self, first: int, sides: Array, wanted: Array) -> None:
        data = self._data
        assert self._squeeze is not None
        firmness, softness = data.efc_D[first:].reshape(-1, 3), data.efc_R[first:].reshape(-1, 3)
        demand = firmness[:, 0] * np.maximum(wanted[:, 0], 1e-9)
        share = np.minimum(self._squeeze[sides].min(1) / demand, 1)[:, None]
        firmness *= share
        softness /= share
