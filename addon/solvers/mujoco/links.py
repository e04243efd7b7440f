"""Carries out the Commands' links: a weld for each grip, and a tendon for each rope."""

from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.holds import Link, Tie

_FIRMNESS = 0.5  # kilograms of inertia that it has, for each newton of its limit
_LOOSE = 1e-9
_WATCHED = 1e3  # metres: a rope is always handed to the solver


@dataclass(frozen=True)
class Socket:
    """Where a Tie is in MuJoCo's arrays."""

    number: int  # of its equality, or of its tendon
    sites: tuple[Any, ...] = ()  # the names of a rope's ends


def add_tie(spec: Any, tie: Tie, parts: list[list[Any]]) -> Socket:
    """`parts` are the bodies of each character. A weld is given its bodies when it is used."""
    own = parts[tie.holder][tie.body]
    if tie.rope_to is None:
        kind = {"type": mujoco.mjtEq.mjEQ_WELD, "objtype": mujoco.mjtObj.mjOBJ_BODY}
        spec.add_equality(**kind, name1=own.name, active=False)
        return Socket(len(spec.equalities) - 1)
    (other, body), number = tie.rope_to, len(spec.tendons)
    tendon = spec.add_tendon(limited=1, range=[-2 * _WATCHED, _WATCHED], margin=_WATCHED)
    names = f"rope {number} a", f"rope {number} b"
    for name, end in zip(names, (own, parts[other][body] if other >= 0 else None), strict=True):
        (end or spec.worldbody).add_site(name=name, pos=[1, 2, 3])
        tendon.wrap_site(name)
    return Socket(number, names)


class Links:
    """For each frame call `begin`; in each step `aim` before `mj_step1`, and `pull` after it."""

    def __init__(
        self, model: Any, data: Any, sockets: dict[str, Socket], parts: list[Array]
    ) -> None:
        self._model, self._data, self._sockets, self._parts = model, data, sockets, parts
        self._step = model.opt.timestep
        self._links: list[tuple[Link, Socket, list[int]]] = []

    def begin(self, commands: list[Command]) -> None:
        model, data = self._model, self._data
        self._links = [
            (
                link,
                self._sockets[link.name],
                [own[link.body], self._parts[link.other][link.other_body] * (link.other >= 0)],
            )
            for own, command in zip(self._parts, commands, strict=True)
            for link in command.links
        ]
        used = {link.name for link, *_ in self._links}
        for name, socket in self._sockets.items():
            switches = model.tendon_limited if socket.sites else data.eq_active
            switches[socket.number] = name in used
        for link, socket, bodies in self._links:
            if socket.sites:
                model.tendon_range[socket.number, 1] = link.length
            else:
                model.eq_obj1id[socket.number], model.eq_obj2id[socket.number] = bodies

    def aim(self, row: int) -> None:
        for link, socket, _ in self._links:
            grip, place = link.grip[row], link.place[row]
            if socket.sites:
                for name, end in zip(socket.sites, (grip, place), strict=True):
                    self._model.site(name).pos[:] = end.position
            else:
                turn = rot.multiply(grip.rotation, rot.inverse(place.rotation))
                # At a scale of 2 the rows of the rotation are radians.
                self._model.eq_data[socket.number, :11] = [
                    *place.position,
                    *grip.position,
                    *turn,
                    2,
                ]

    def pull(self, row: int) -> None:
        """It comes after the contacts, which take every tendon for a joint's limit."""
        data, step = self._data, self._step
        for link, socket, bodies in self._links:
            own, other = data.xmat[bodies].reshape(2, 3, 3)
            moves = (
                np.diff(end.position[row : row + 2], axis=0)[0] for end in (link.grip, link.place)
            )
            drift = (own @ next(moves) - other @ next(moves)) / step
            if socket.sites:
                rows = data.ne + np.flatnonzero(
                    data.efc_id[data.ne : data.ne + data.nl] == socket.number
                )
                along = rot.unit(np.subtract(*(data.site(name).xpos for name in socket.sites)))
                slack = data.efc_pos[rows]
                allowed = link.closing(slack, step)
                self._order(rows, along @ drift - allowed, link.force, is_rope=True)
                continue
            rows = np.flatnonzero(data.efc_id[: data.ne] == socket.number)
            self._order(rows[:3], -drift - link.closing(data.efc_pos[rows[:3]], step), link.force)
            self._order(rows[3:], -link.closing(data.efc_pos[rows[3:]], step), link.torque)
            if link.lift is not None:
                force, torque, centre = (
                    link.lift[row, :3],
                    link.lift[row, 3:],
                    data.xipos[bodies[1]],
                )
                mujoco.mj_applyFT(
                    self._model, data, force, torque, centre, bodies[0], data.qfrc_applied
                )

    def rest(self) -> None:
        """While bodies are moved out of each other, a link that swivels still does."""
        data = self._data
        for link, socket, _ in self._links:
            if not (socket.sites or link.torque):
                rows = np.flatnonzero(data.efc_id[: data.ne] == socket.number)[3:]
                data.efc_D[rows], data.efc_R[rows] = _LOOSE, 1 / _LOOSE

    def _order(self, rows: Array, speed: Array, limit: float, is_rope: bool = False) -> None:
        """Have `rows` reach `speed` in this step, within a force `limit`."""
        data = self._data
        data.efc_aref[rows] = wanted = (speed - data.efc_vel[rows]) / self._step
        # The force is D times the acceleration that is missing.
        demand = np.maximum(wanted, 0) if is_rope else wanted
        firmness = max(limit * min(_FIRMNESS, 1 / (float(demand @ demand) ** 0.5 + 1e-12)), _LOOSE)
        data.efc_D[rows], data.efc_R[rows] = firmness, 1 / firmness
