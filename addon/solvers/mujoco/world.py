"""A Shot in MuJoCo, stepped from one frame to the next."""

from dataclasses import dataclass, replace

import mujoco
import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.course import Course
from ...ragdoll.model.shot import Shot
from ...ragdoll.model.take import BEFORE_THE_START, Sensed
from ...ragdoll.run.engine import Start, require_sane
from .contacts import Contacts
from .crowd import Crowd, is_crowd
from .faults import watched
from .links import Links
from .model import Built
from .muscles import Muscles
from .overlap import Overlap
from .scenery import Scenery
from .survey import Survey
from .touches import Surfaces, collide
from .travel import ahead

_EASING_TIME = 0.6  # seconds
_EXPULSIONS = 3  # attempts on each frame
_RESETS = [
    int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{name}")) for name in ("QPOS", "QVEL", "QACC")
]


@dataclass(frozen=True)
class Snapshot:
    """All that a World carries from one frame to the next."""

    arrays: list[Array]
    tolerances: Array | None
    is_on_target: bool


class World:
    """An `Engine`."""

    save_every = 15

    def __init__(self, shot: Shot, built: Built, survey: Survey) -> None:
        self._shot, self._survey, self.steps = shot, survey, shot.steps
        self._model, self._figures = built.model, built.figures
        self._data = data = mujoco.MjData(built.model)
        self._muscles = [
            Muscles(built.model, data, figure, character)
            for figure, character in zip(built.figures, shot.characters, strict=True)
        ]
        self._cast = list(zip(self._muscles, built.figures, strict=True))
        self._links = Links(built.model, data, built.sockets, [f.parts for f in built.figures])
        self._scenery = Scenery(built, shot.colliders, self.steps)
        self._surfaces = Surfaces(built, shot, self._scenery)
        self._overlap = Overlap(shot, survey, self._surfaces)
        self._contacts = Contacts(built, data, shot, self._scenery, self._surfaces)
        self._crowd = Crowd(built.model, data, shot, self._surfaces) if is_crowd(shot) else None
        self._size = max(character.size for character in shot.characters)
        self._goal = built.model.qpos0.copy()
        self._error, self._acceleration, self._inertial = np.zeros((3, built.model.nv))
        self._is_on_target = True
        self._carried = [data.qpos, data.qvel, data.qacc_warmstart]
        self._carried += [built.model.body_pos, built.model.body_quat, self._links.tensions]
        self._carried.append(self._overlap.yielding)
        self._bodies = built.model.geom_bodyid.astype(int)
        self._roots = built.model.body_rootid[self._bodies].astype(int)
        self._is_body = ~self._surfaces.is_scenery[: built.model.ngeom]
        self._resets = data.warning.number

    def is_clear(self, frame: int, courses: list[Course]) -> bool:
        return self._is_on_target and self._survey.is_clear(frame, courses)

    def wake(self, frame: int, starts: list[Start], commands: list[Command]) -> list[Sensed]:
        for (muscles, figure), (pose, velocity) in zip(self._cast, starts, strict=True):
            muscles.puppet.place(pose[None], 0)
            self._data.qvel[figure.dofs] = velocity.ravel()
        self._data.qacc_warmstart[:] = 0
        self._overlap.last = None
        self._measure()
        if frame or self.is_clear(0, [command.course for command in commands]):
            return []
        with watched():
            eased = self._ease_out(commands, self._look(0, commands))
        self._overlap.last = None
        return eased

    def step(self, frame: int, commands: list[Command]) -> None:
        self._model.opt.gravity = self._shot.gravity_at(frame)
        with watched():
            self._obey(commands, self._look(frame, commands))
        self._measure()
        self._check(frame + 1)
        self._is_on_target = all(muscles.is_on_target() for muscles in self._muscles)

    def sense(self, frame: int) -> list[Sensed]:
        data, sensed = self._data, []
        for muscles, contacts in zip(
            self._muscles, self._contacts.tally.collect(frame), strict=True
        ):
            pose = Pose(data.xpos[muscles.bodies], data.xquat[muscles.bodies])
            sensed.append(Sensed(pose, contacts, muscles.effort(), muscles.help()))
        return sensed

    def save(self) -> Snapshot:
        arrays, last = [array.copy() for array in self._carried], self._overlap.last
        return Snapshot(arrays, None if last is None else last.copy(), self._is_on_target)

    def restore(self, saved: Snapshot) -> None:
        for array, kept in zip(self._carried, saved.arrays, strict=True):
            array[:] = kept
        self._overlap.last, self._is_on_target = saved.tolerances, saved.is_on_target
        self._measure()

    def close(self) -> None:
        """It holds nothing but memory."""

    def _look(self, frame: int, commands: list[Command]) -> Array:
        """Set the scenery and the reach of contacts. Returns the overlap that is tolerated."""
        self._scenery.begin(frame)
        self._look_ahead(frame, commands)
        return self._overlap.tolerances(frame, commands, is_exact=self._is_on_target)

    def _obey(self, commands: list[Command], tolerances: Array) -> None:
        self._begin(commands, tolerances)
        for row in range(self.steps):
            self._step(row)
        for muscles in self._muscles:
            muscles.finish()
        self._links.place(-1)
        if self._contacts.tally.has_pushed():
            self._expel(_EXPULSIONS)

    def _begin(self, commands: list[Command], tolerances: Array) -> None:
        self._contacts.begin(commands, tolerances)
        self._links.begin(commands)
        for muscles, command in zip(self._muscles, commands, strict=True):
            muscles.begin(command)

    def _expel(self, attempts: int) -> bool:
        """Move bodies out of what they are in, with time stopped. Says whether that worked.

        A shape that turns fast gets in with a corner that its contacts did not foresee. The frame
        is what the user sees, so it is put right there.
        """
        model, data = self._model, self._data
        for attempt in range(attempts + 1):
            self._scenery.stop(data)
            collide(model, data)
            is_inside = self._contacts.is_inside()
            if not is_inside or attempt == attempts:
                break
            for muscles in () if attempt else self._muscles:
                muscles.brace()
            velocity, data.qvel[:], data.xfrc_applied[:] = data.qvel.copy(), 0, 0
            mujoco.mj_step1(model, data)
            self._contacts.expel()
            self._links.rest()
            data.qfrc_applied[:], data.efc_aref[: data.ne] = data.qfrc_bias, 0
            mujoco.mj_step2(model, data)
            data.qvel[:], data.qfrc_applied[:] = velocity, 0
        self._contacts.note_depths()
        return not is_inside

    def _ease_out(self, commands: list[Command], tolerances: Array) -> list[Sensed]:
        """Before the first frame, with time stopped, let what starts inside something come out."""
        data = self._data
        held, still = [command.held() for command in commands], tolerances[[0] * len(tolerances)]
        self._scenery.freeze()
        self._begin(held, still)
        is_clear = self._expel(attempts=0)
        inside = self._contacts.tally.collect(BEFORE_THE_START)
        if is_clear:
            return []
        velocity, self._model.opt.gravity[:] = data.qvel.copy(), 0
        for _ in range(round(_EASING_TIME * self._shot.fps)):
            data.qvel[:] = 0
            self._contacts.tally.collect(0)
            self._obey(held, still)
        data.qvel[:] = velocity
        self._measure()
        self._check(0)
        eased = zip(self.sense(0), inside, strict=True)
        return [replace(now, contacts=before + now.contacts) for now, before in eased]

    def _step(self, row: int) -> None:
        model, data, cast = self._model, self._data, self._cast
        self._scenery.move(data, row)
        for muscles, figure in cast:
            self._goal[figure.qpos] = muscles.goals[row]
        mujoco.mj_differentiatePos(model, self._error, 1.0, data.qpos, self._goal)
        for muscles, figure in cast:
            muscles.aim(row, self._error[figure.dofs], self._acceleration[figure.dofs])
        self._links.aim(row)
        mujoco.mj_step1(model, data)
        if self._crowd:
            self._crowd.thin()
        mujoco.mj_mulM(model, data, self._inertial, self._acceleration)
        equality = 0
        for muscles, figure in cast:
            equality = muscles.push(row, self._inertial[figure.dofs], equality)
        self._contacts.tighten(row)
        self._links.pull(row)
        mujoco.mj_step2(model, data)
        self._contacts.note()
        self._links.note()

    def _measure(self) -> None:
        """Bring the bodies' poses and the speeds of their shapes up to the present state."""
        model, data = self._model, self._data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        velocities = data.cvel.take(self._bodies, axis=0)
        spins, moves = velocities[:, :3], velocities[:, 3:]
        arms = data.geom_xpos - data.subtree_com.take(self._roots, axis=0)
        self._moves = moves + rot.cross(spins, arms)
        self._swings = rot.length(spins) * model.geom_rbound
        self._speeds = self._speeds_past(0)

    def _speeds_past(self, velocity: Array | float) -> Array:
        """(geoms,): the most on each shape of a character, as seen at that `velocity`."""
        return np.asarray((rot.length(self._moves - velocity) + self._swings) * self._is_body)

    def _look_ahead(self, frame: int, commands: list[Command]) -> None:
        """Look for contacts as far as two surfaces may close in one step of this frame."""
        cast, scenery, step = self._shot.characters, self._scenery, self._model.opt.timestep
        speeds = self._speeds
        closing = [float(speeds.max())] * len(self._shot.colliders)
        for index in scenery.sliding:
            closing[index] = self._speeds_past(scenery.drifts[index]).max()
        if adherence := max(command.adherence for command in commands):
            travel = self._survey.travel(frame, [command.course for command in commands])
            rate = self._shot.fps * adherence
            speeds = np.maximum(speeds, travel.shapes[: len(speeds)] * rate)
            closing = [
                max(a, b * rate) for a, b in zip(closing, travel.closing.tolist(), strict=True)
            ]
        blows = [
            rot.length(hit.impulse) / character.bodies.masses[hit.body]
            for character, command in zip(cast, commands, strict=True)
            for hit in command.hits
        ]
        blow, rebound = max(blows, default=0), min(len(cast), 2)
        among = min([float(speeds.max()), *closing])  # they may all be riding
        own = ahead((among + blow) * rebound, self._size, step) / 2
        if self._crowd:
            own = self._crowd.margins(ahead((speeds + blow) * 2, self._size, step) / 2, own)
            rebound = 1  # flesh does not bounce, and a prop's own margin allows for that
        pairs = zip(closing, scenery.stirs.tolist(), strict=True)
        far = [ahead((speed + blow) * rebound + stir, self._size, step) for speed, stir in pairs]
        self._surfaces.look_ahead(np.array(far), own)

    def _check(self, frame: int) -> None:
        """MuJoCo resets a diverged state without a word, and lets some explosions pass."""
        was_reset = self._resets[_RESETS].any()
        for character, figure in zip(self._shot.characters, self._figures, strict=True):
            speeds = self._speeds[figure.geoms] + (np.inf if was_reset else 0)
            require_sane(self._shot, character, frame, speeds, self._surfaces.bodies[figure.geoms])
