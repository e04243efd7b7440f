"""Ties bodies together: a weld for each grip, and a tendon for each rope and each seam."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import mujoco
import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.cloth import SEAM_DAMPING, Seams
from ...ragdoll.model.command import Command
from ...ragdoll.model.holds import STEADYING, Link, Tie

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


def add_seams(spec: Any, parts: list[Any], seams: Seams) -> None:
    """Each is a spring, which MuJoCo works out by itself. `parts` are the character's bodies."""
    for row, stiffness in enumerate(seams.stiffness(spec.option.timestep)):
        tendon = spec.add_tendon(
            stiffness=stiffness,
            damping=stiffness * SEAM_DAMPING,
            springlength=[0, seams.slack[row]],
        )
        for body, point in zip(seams.bodies[row], seams.points[row], strict=True):
            site = parts[body].add_site(name=f"{parts[body].name} seam {row}", pos=point)
            tendon.wrap_site(site.name)


class _Used(NamedTuple):
    link: Link
    socket: Socket
    bodies: list[int]  # at its two ends; 0 is the world
    slot: int  # among the sockets


class Links:
    """For each frame call `begin`. In each step `aim`, then `pull` after `mj_step1`, and `note`."""

    def __init__(
        self, model: Any, data: Any, sockets: dict[str, Socket], parts: list[Array]
    ) -> None:
        self._model, self._data, self._sockets, self._parts = model, data, sockets, parts
        self._step, self._used = model.opt.timestep, list[_Used]()
        self.tensions = np.zeros(len(sockets))  # in the last step

    def begin(self, commands: list[Command]) -> None:
        model, names = self._model, list(self._sockets)
        self._used = []
        for own, command in zip(self._parts, commands, strict=True):
            for link in command.links:
                socket = self._sockets[link.name]
                other = self._parts[link.other][link.other_body] if link.other >= 0 else 0
                bodies = [own[link.body], other]
                self._used.append(_Used(link, socket, bodies, names.index(link.name)))
                if socket.sites:
                    model.tendon_range[socket.number, 1] = link.length
                else:
                    model.eq_obj1id[socket.number], model.eq_obj2id[socket.number] = bodies
        for index, socket in enumerate(self._sockets.values()):
            switches = model.tendon_limited if socket.sites else self._data.eq_active
            switches[socket.number] = is_on = any(used.slot == index for used in self._used)
            self.tensions[index] *= is_on

    def place(self, row: int) -> None:
        for link, socket, *_ in self._used:
            grip, place = link.grip[row], link.place[row]
            if socket.sites:
                for name, end in zip(socket.sites, (grip, place), strict=True):
                    self._model.site(name).pos[:] = end.position
            else:
                turn = rot.multiply(grip.rotation, rot.inverse(place.rotation))
                # At a scale of 2 the rows of the rotation are radians.
                weld = [*place.position, *grip.position, *turn, 2]
                self._model.eq_data[socket.number, : len(weld)] = weld

    def aim(self, row: int) -> None:
        """It comes after the muscles, to whose armature and forces it adds."""
        if self._used:
            self.place(row)
            self._armature = self._model.dof_armature.copy()
        for link, _, bodies, index in self._used:
            for body, end in zip(bodies, (link.grip, link.place), strict=True):
                self._steady(body, end.position[row], self.tensions[index])

    def pull(self, row: int) -> None:
        """It comes after the contacts, which take every tendon for a joint's limit."""
        model, data, step = self._model, self._data, self._step
        for link, socket, bodies, _ in self._used:
            rows, (own, other) = self._rows(socket), data.xmat[bodies].reshape(2, 3, 3)
            grip, place = (e.position[row + 1] - e.position[row] for e in (link.grip, link.place))
            drift, gaps = (own @ grip - other @ place) / step, data.efc_pos[rows]
            if socket.sites:
                along = rot.unit(np.subtract(*(data.site(name).xpos for name in socket.sites)))
                self._order(rows, along @ drift - link.closing(gaps, step), link.force)
                continue
            self._order(rows[:3], -drift - link.closing(gaps[:3], step), link.force)
            self._order(rows[3:], -link.closing(gaps[3:], step), link.torque)
            if link.lift is not None:
                lift, centre = link.lift[row].reshape(2, 3), data.xipos[bodies[1]]
                mujoco.mj_applyFT(model, data, *lift, centre, bodies[0], data.qfrc_applied)

    def note(self) -> None:
        for used in self._used:
            forces = self._data.efc_force[self._rows(used.socket)[:3]]
            self.tensions[used.slot] = np.linalg.norm(forces)
        if self._used:
            self._model.dof_armature[:] = self._armature

    def rest(self) -> None:
        """While bodies are moved out of each other, a link that swivels still does."""
        for link, socket, *_ in self._used:
            if not link.torque:
                turning = self._rows(socket)[3:]
                self._data.efc_D[turning], self._data.efc_R[turning] = _LOOSE, 1 / _LOOSE

    def _rows(self, socket: Socket) -> Array:
        data = self._data
        start, stop = (data.ne, data.ne + data.nl) if socket.sites else (0, data.ne)
        return np.asarray(start + np.flatnonzero(data.efc_id[start:stop] == socket.number))

    def _steady(self, body: int, lever: Array, tension: float) -> None:
        """Damp the joints above `body` that its `tension` would whip about within a step."""
        model, data = self._model, self._data
        while model.body_parentid[body]:
            dofs = slice(model.body_dofadr[body], model.body_dofadr[body] + 3)
            inertia = STEADYING * self._step**2 * tension * (lever @ lever) ** 0.5
            if (more := inertia - model.dof_M0[dofs].max()) > 0:
                model.dof_armature[dofs] += more
                data.qfrc_applied[dofs] -= more / self._step * data.qvel[dofs]
            body, lever = model.body_parentid[body], model.body_pos[body]

    def _order(self, rows: Array, speed: Array, limit: float) -> None:
        """Have `rows` reach `speed` in this step, within a force `limit`."""
        data = self._data
        data.efc_aref[rows] = wanted = (speed - data.efc_vel[rows]) / self._step
        # The force is D times the acceleration that is missing. A rope, of one row, only pulls.
        demand = float(np.linalg.norm(wanted if len(rows) > 1 else np.maximum(wanted, 0)))
        firmness = max(limit * min(_FIRMNESS, 1 / (demand + 1e-12)), _LOOSE)
        data.efc_D[rows], data.efc_R[rows] = firmness, 1 / firmness
