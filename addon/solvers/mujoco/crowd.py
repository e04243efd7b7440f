"""Keeps the contacts of a crowd few.

Every contact that the solver is handed couples two characters, pushing or not. If each body looked
as far ahead as the fastest of a crowd, nine in ten would never push. Props and colliders still do
look that far, so that nothing is knocked through them.
"""

from typing import Any

import mujoco
import numpy as np

from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Shot
from .touches import Surfaces
from .travel import FORESIGHT

_FEWEST = 3  # characters
_SUDDEN = 0.5  # sizes a second that two bodies may gain on each other within one step
_TOLERANCE = 0.03  # of the solver, which moves no body by a millimetre in a frame


def is_crowd(shot: Shot) -> bool:
    return sum(not character.prop for character in shot.characters) >= _FEWEST


class Crowd:
    def __init__(self, model: Any, data: Any, shot: Shot, surfaces: Surfaces) -> None:
        self._model, self._data, self._surfaces = model, data, surfaces
        self._sudden = _SUDDEN * max(character.size for character in shot.characters)
        self._is_flesh, self._count = surfaces.skins > 0, len(shot.characters)
        # MuJoCo's goes by the mean inertia, which a moving collider makes huge.
        model.opt.tolerance = max(model.opt.tolerance, _TOLERANCE / model.stat.meaninertia)

    def margins(self, own: Array, most: float) -> Array:
        """(geoms,): how far each looks, if it needs `own` for itself and the fastest `most`."""
        return np.where(self._is_flesh[: len(own)], np.minimum(own, most), most)

    def thin(self) -> None:
        """After `mj_step1`: take back the contacts that cannot push in this step."""
        model, data, contact = self._model, self._data, self._data.contact
        sides, gaps, _ = self._surfaces.sort(self._surfaces.find(data))
        rows = contact.efc_address
        if not (rows >= 0).any():
            return
        rate, owners = 1 / model.opt.timestep, self._surfaces.characters[sides]
        speeds, is_flesh = np.maximum(-data.efc_vel[rows], 0), self._is_flesh[sides]
        # An impact may fling any other part of those characters, toward what must stay firm.
        impacts, jolts = np.maximum(speeds - gaps.clip(0) * rate, 0), np.zeros(self._count + 1)
        np.maximum.at(jolts, owners, impacts[:, None])
        flung = np.where(is_flesh.all(1), 0, (jolts[owners] * (owners >= 0)).max(1))
        is_idle = gaps * rate > FORESIGHT * (speeds + flung) + self._sudden
        contact.exclude[is_idle & (rows >= 0)], rows[:] = 1, -1
        mujoco.mj_makeConstraint(model, data)
        mujoco.mj_referenceConstraint(model, data)
