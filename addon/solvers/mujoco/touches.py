"""MuJoCo's contacts, in terms of characters, bodies and colliders."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...ragdoll.rotation import Array
from ...ragdoll.shot import Shot
from .model import SHELL, Built
from .scenery import Scenery

STANDABLE = 0.7  # a surface is ground if its normal points up by this much


@dataclass
class Touches:
    """One row a contact."""

    sides: Array  # (contacts, 2): surfaces, which are the geoms and then the flexes
    gaps: Array  # between their skins
    normals: Array  # from the first side to the second
    rise: Array  # how far up the collider's surface faces; 0 between characters
    slots: Array  # where the pair's tolerated overlap is kept; 0 for none
    is_false: Array | None  # with the seam between two triangles of one surface


class Surfaces:
    """What each geom and flex belongs to."""

    def __init__(self, built: Built, shot: Shot, scenery: Scenery) -> None:
        self._model, self._scenery = built.model, scenery
        model, cast = built.model, shot.characters
        count = model.ngeom + model.nflex
        self.names = [""] * count
        self.characters, self.bodies = np.full(count, -1), np.zeros(count, int)
        self.skins, self._leg_room = np.zeros((2, count))
        self._roots = model.body_rootid[model.geom_bodyid]
        self._rows = np.full(count, -1)  # in the table of slots; all scenery shares the last
        shapes = sum(len(character.shapes) for character in cast)
        self._slots = np.zeros((shapes + 1, shapes + 1), np.int32)
        self.ground_slots, self.self_slots = [], []
        row, slot = 0, 1
        for index, (character, figure) in enumerate(zip(cast, built.figures, strict=True)):
            geoms, bodies = figure.geoms, len(character.bodies)
            self.characters[geoms], self.skins[geoms] = index, character.skin
            self._leg_room[geoms] = 0.2 * character.size if character.legs else np.inf
            self.bodies[geoms] = [shape.body for shape in character.shapes]
            self._rows[geoms] = rows = row + np.arange(len(geoms))
            self._slots[rows, -1] = self._slots[-1, rows] = slot + np.arange(len(geoms))
            self.ground_slots.append(slice(slot, slot := slot + len(geoms)))
            pairs = np.arange(bodies**2).reshape(bodies, bodies)
            self._slots[row : row + bodies, row : row + bodies] = slot + np.minimum(pairs, pairs.T)
            self.self_slots.append(slice(slot, slot := slot + bodies**2))
            row += len(geoms)
            for geom in geoms:
                self.names[geom] = character.name
        self.slot_count = slot
        self.ground_slot = self._slots[self._rows, -1]
        for collider, fixture in zip(shot.colliders, built.fixtures, strict=True):
            surface = fixture.geom if collider.is_convex else model.ngeom + fixture.flex
            self.names[surface] = collider.name
        self.shells = np.where(np.arange(count) < model.ngeom, 0.0, SHELL)
        self.is_scenery = self.characters < 0
        self._is_scenery = self.is_scenery.astype(float)
        self._has_company = len(cast) > 1

    def look_ahead(self, distance: float) -> None:
        """Report contacts with whatever outside a character comes within `distance` of it."""
        model = self._model
        own = distance / 2 if self._has_company else 0.0
        model.geom_margin[:] = np.where(self.is_scenery[: model.ngeom], distance - own, own)
        model.flex_margin[:] = distance - own
        model.body_margin[model.geom_bodyid] = model.geom_margin

    def read(self, data: Any) -> Touches:
        contact, is_false = data.contact, None
        sides, normals = contact.geom, contact.frame[:, :3]
        if self._model.nflex and (on_flex := sides[:, 1] < 0).any():
            flexes = contact.flex[:, 1]
            sides, is_false = sides.copy(), np.zeros(len(sides), bool)
            sides[on_flex, 1] = self._model.ngeom + flexes[on_flex]
            is_false[on_flex] = self._scenery.on_seam(
                data, flexes[on_flex], contact.elem[on_flex, 1], -normals[on_flex]
            )
        first, second = sides.T
        facing = self._is_scenery[first] - self._is_scenery[second]
        rise = facing * normals[:, 2]
        if is_false is not None:
            # A toe can sink right through a floor without thickness, and then meets it from below.
            roots = self._roots[first]
            is_underfoot = contact.pos[:, 2] < data.xpos[roots, 2] - self._leg_room[first]
            rise = np.where(on_flex & is_underfoot, np.abs(rise), rise)
        slots = self._slots[self._rows[first], self._rows[second]]
        slots *= (facing == 0) | (rise > STANDABLE)
        gaps = contact.dist - self.skins[first] - self.skins[second]
        return Touches(sides, gaps, normals, rise, slots, is_false)
