"""MuJoCo's contacts, in terms of characters, bodies and colliders."""

from typing import Any, NamedTuple

import mujoco
import numpy as np

from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import STANDABLE, Shot
from .model import SHELL, Built
from .scenery import Scenery


class Found(NamedTuple):
    """MuJoCo's contacts in one or more steps, one row each."""

    sides: Array  # (contacts, 2): surfaces, which are the geoms and then the flexes
    distances: Array
    normals: Array  # from the first side to the second


class Touches(NamedTuple):
    sides: Array
    gaps: Array  # between their skins; infinite if ignored, or at the seam between two triangles
    slots: Array  # where the pair's tolerated overlap is kept; 0 for none


def collide(model: Any, data: Any) -> None:
    """Find the contacts of the present pose, and no more."""
    mujoco.mj_kinematics(model, data)
    if model.nflex:
        mujoco.mj_flex(model, data)
    mujoco.mj_collision(model, data)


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
        shapes = sum(len(character.shapes) for character in cast)
        self._rows = np.full(count, shapes)  # in the table of slots; all scenery shares the last
        slots = np.zeros((2, shapes + 1, shapes + 1), np.int32)  # off the ground, and on it
        self.ground_slots, self.self_slots = [], []
        row, slot = 0, 1
        for index, (character, figure) in enumerate(zip(cast, built.figures, strict=True)):
            geoms, bodies = figure.geoms, len(character.bodies)
            self.characters[geoms], self.skins[geoms] = index, character.skin
            self._leg_room[geoms] = (
                0.2 * character.size if character.bodies.anatomy.legs else np.inf
            )
            self.bodies[geoms] = [shape.body for shape in character.shapes]
            self._rows[geoms] = rows = row + np.arange(len(geoms))
            slots[1, rows, -1] = slots[1, -1, rows] = slot + np.arange(len(geoms))
            self.ground_slots.append(slice(slot, slot := slot + len(geoms)))
            pairs = np.arange(bodies**2).reshape(bodies, bodies)
            slots[0, row : row + bodies, row : row + bodies] = slot + np.minimum(pairs, pairs.T)
            self.self_slots.append(slice(slot, slot := slot + bodies**2))
            row += len(geoms)
            for geom in geoms:
                self.names[geom] = character.name
        self.slot_count = slot
        self._slots, self.ground_slot = slots.reshape(2, -1), slots[1, self._rows, -1]
        self._pairing = np.array([shapes + 1, 1])  # from two rows to a place in a flat table
        skins, is_scenery = np.zeros(shapes + 1), np.arange(shapes + 1) == shapes
        skins[self._rows] = self.skins
        self._padding = (skins[:, None] + skins).ravel()
        self._facing = (1.0 * is_scenery[:, None] - is_scenery).ravel()
        self.colliders = np.array(
            [f.geom if f.geom >= 0 else model.ngeom + f.flex for f in built.fixtures], int
        )
        for collider, surface in zip(shot.colliders, self.colliders, strict=True):
            self.names[surface] = collider.name
        self.shells = np.where(np.arange(count) < model.ngeom, 0.0, SHELL)
        self.is_scenery = self.characters < 0
        self._is_shape = ~self.is_scenery[: model.ngeom]
        self._has_company, self._has_flexes = len(cast) > 1, model.nflex > 0
        self._margins, self._cloth = np.zeros(count), np.zeros(0, int)
        for character, figure in zip(cast, built.figures, strict=True):
            if character.cloth:
                self._cloth = figure.geoms[np.flatnonzero(character.cloth.bodies)]
        self._ignoring = self._ignored_pairs(shot) if any(c.ignored for c in cast) else None

    def look_ahead(self, scenery: Array, bodies: Array | float) -> None:
        """Report contacts within the distance `scenery` (colliders,) of each collider.

        Between characters that distance is the sum of two `bodies`, of which each geom has one.
        """
        model, margins = self._model, self._margins
        geoms = margins[: model.ngeom]
        if self._has_company:
            geoms[:] = bodies
            margins[self.colliders] = np.maximum(scenery - geoms[self._is_shape].min(), 0)
        else:
            geoms[self._cloth] = bodies  # its own limbs run into that
            margins[self.colliders] = scenery
        model.geom_margin[:], model.flex_margin[:] = geoms, margins[model.ngeom :]
        model.body_margin[model.geom_bodyid] = geoms

    def find(self, data: Any) -> Found:
        contact = data.contact
        found = Found(contact.geom.copy(), contact.dist.copy(), contact.frame[:, :3].copy())
        if self._has_flexes and len(rows := np.flatnonzero(found.sides[:, 1] < 0)):
            sides, distances, normals = found
            flexes, geoms = contact.flex[rows, 1], sides[rows, 0]
            sides[rows, 1] = self._model.ngeom + flexes
            on_seam = self._scenery.on_seam(data, flexes, contact.elem[rows, 1], -normals[rows])
            distances[rows[on_seam]] = np.inf
            # A toe can sink right through a floor without thickness, and then meets it from below.
            knees = data.xpos[self._roots[geoms], 2] - self._leg_room[geoms]
            underfoot = rows[contact.pos[rows, 2] < knees]
            normals[underfoot, 2] = -np.abs(normals[underfoot, 2])
        return found

    def sort(self, found: Found) -> Touches:
        pairs = self._rows.take(found.sides).dot(self._pairing)
        is_ground = self._facing[pairs] * found.normals[:, 2] > STANDABLE
        slots = self._slots[is_ground.view(np.uint8), pairs]
        gaps = found.distances - self._padding[pairs]
        if self._ignoring is not None:
            gaps[self._ignoring[found.sides[:, 0], found.sides[:, 1]]] = np.inf
        return Touches(found.sides, gaps, slots)

    def _ignored_pairs(self, shot: Shot) -> Array:
        """(surfaces, surfaces). MuJoCo's own exclusions are between bodies, and miss flexes."""
        names, table = np.array(self.names), np.zeros((len(self.names),) * 2, bool)
        for index, character in enumerate(shot.characters):
            for name, bodies in character.ignored.items():
                own = (self.characters == index) & np.isin(self.bodies, bodies)
                table[np.ix_(own, names == name)] = True
        return np.asarray(table | table.T)
