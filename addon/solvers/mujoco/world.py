"""A Shot in MuJoCo, stepped from one frame to the next."""

from dataclasses import dataclass

import mujoco
import numpy as np

from ...ragdoll.control.drive import Drive
from ...ragdoll.control.state import State
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.shot import Shot
from ...ragdoll.model.take import BEFORE_THE_START, Diverged, Take
from .contacts import Contacts
from .model import Built
from .muscles import Muscles
from .overlap import Overlap
from .scenery import Scenery
from .survey import Survey
from .touches import Surfaces

_EASING_TIME = 0.6  # seconds
_EXPULSIONS = 3  # attempts on each frame
_RUNAWAY = 300.0  # sizes a second beyond the animation and a free fall
_RESETS = [
    int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{name}")) for name in ("QPOS", "QVEL", "QACC")
]


@dataclass(frozen=True)
class Snapshot:
    """All that a World carries from one frame to the next."""

    arrays: list[Array]
    states: list[State]
    tolerances: Array | None
    is_on_target: bool


class World:
    def __init__(self, shot: Shot, built: Built, survey: Survey) -> None:
        self._shot, self._survey, self._steps = shot, survey, shot.steps
        self._model, self._figures = built.model, built.figures
        self._data = data = mujoco.MjData(built.model)
        self._drives = [Drive(shot, character, self._steps) for character in shot.characters]
        self._muscles = [
            Muscles(built.model, data, figure, character)
            for figure, character in zip(built.figures, shot.characters, strict=True)
        ]
        self._cast = list(zip(self._muscles, built.figures, strict=True))
        self._scenery = Scenery(built, shot.colliders, self._steps)
        self._surfaces = Surfaces(built, shot, self._scenery)
        self._overlap = Overlap(shot, survey, self._surfaces)
        self._contacts = Contacts(built, data, shot, self._scenery, self._surfaces)
        self._goal = built.model.qpos0.copy()
        self._error, self._acceleration, self._inertial = np.zeros((3, built.model.nv))
        self._is_on_target, self._is_awake = True, False
        self._is_still = not (shot.fields or any(collider.moves for collider in shot.colliders))
        self._carried = [data.qpos, data.qvel, data.qacc_warmstart]
        self._carried += [built.model.body_pos, built.model.body_quat]
        self._bodies = built.model.geom_bodyid.astype(int)
        self._roots = built.model.body_rootid[self._bodies].astype(int)
        self._is_body = ~self._surfaces.is_scenery[: built.model.ngeom]
        self._resets = data.warning.number

    def take(self) -> Take:
        return tuple(drive.performance() for drive in self._drives)

    def snapshot(self) -> Snapshot:
        """Straight after `advance`."""
        arrays, states = [a.copy() for a in self._carried], [d.snapshot() for d in self._drives]
        last = self._overlap.last
        return Snapshot(arrays, states, None if last is None else last.copy(), self._is_on_target)

    def resume(self, frame: int, snapshot: Snapshot, earlier: Take) -> None:
        """Go on from a `snapshot` at `frame` of a run that was the same until then."""
        for array, kept in zip(self._carried, snapshot.arrays, strict=True):
            array[:] = kept
        for drive, state, done in zip(self._drives, snapshot.states, earlier, strict=True):
            drive.resume(frame, state, done)
        self._overlap.last, self._is_on_target = snapshot.tolerances, snapshot.is_on_target
        self._is_awake = True
        self._measure()

    def skips(self, frame: int) -> bool:
        """Leave out the steps after `frame` if they would only repeat the animation, or a rest."""
        if not self._shot.shortcuts:
            return False
        if self._is_still and all(drive.is_resting(frame) for drive in self._drives):
            for drive in self._drives:
                drive.rest(frame)
            return True
        is_idle = self._is_on_target and all(drive.is_idle(frame) for drive in self._drives)
        if is_idle and self._survey.is_clear[frame]:
            self._is_awake = False
            return True
        return False

    def advance(self, frame: int) -> None:
        """Simulate from `frame` to the next."""
        commands = [drive.command(frame) for drive in self._drives]
        if not self._is_awake:
            self._wake(frame, commands)
        self._scenery.begin(frame)
        self._surfaces.look_ahead(self._reach(frame, commands))
        poises = [command.poise for command in commands]
        tolerances = self._overlap.tolerances(frame, poises, is_exact=self._is_on_target)
        if not frame and not self._survey.is_clear[0]:
            self._ease_out(commands, tolerances)
        self._obey(commands, tolerances)
        self._record(frame + 1)

    def _obey(self, commands: list[Command], tolerances: Array) -> None:
        self._begin(commands, tolerances)
        for row in range(self._steps):
            self._step(row)
        for muscles in self._muscles:
            muscles.finish()
        if self._contacts.has_pushed():
            self._expel(_EXPULSIONS)

    def _begin(self, commands: list[Command], tolerances: Array) -> None:
        self._contacts.begin([command.keyframed for command in commands], tolerances)
        for muscles, command in zip(self._muscles, commands, strict=True):
            muscles.begin(command)

    def _expel(self, attempts: int) -> bool:
        """Move bodies out of what they are in, with time stopped. Says whether that worked.

        A shape that turns fast gets in with a corner that its contacts did not foresee. The frame
        is what the user sees, so it is put right there.
        """
        model, data = self._model, self._data
        velocity = data.qvel.copy()
        data.xfrc_applied[:] = 0
        for muscles in self._muscles:
            muscles.brace()
        for attempt in range(attempts + 1):
            self._scenery.stop(data)
            data.qvel[:] = 0
            mujoco.mj_step1(model, data)
            is_inside = self._contacts.expel()
            if not is_inside or attempt == attempts:
                break
            data.qfrc_applied[:], data.efc_aref[: data.ne] = data.qfrc_bias, 0
            mujoco.mj_step2(model, data)
        self._contacts.note_depths()
        data.qvel[:], data.qfrc_applied[:] = velocity, 0
        return not is_inside

    def _ease_out(self, commands: list[Command], tolerances: Array) -> None:
        """Before the first frame, with time stopped, let what starts inside something come out."""
        data, option = self._data, self._model.opt
        held, still = [command.held() for command in commands], tolerances[[0] * len(tolerances)]
        self._scenery.freeze()
        self._begin(held, still)
        is_clear = self._expel(attempts=0)
        inside = self._contacts.collect(BEFORE_THE_START)
        if not is_clear:
            for drive, contacts in zip(self._drives, inside, strict=True):
                drive.record(0, drive.character.motion[0], contacts, np.zeros(1))
            velocity, option.gravity[:] = data.qvel.copy(), 0
            for _ in range(round(_EASING_TIME * self._shot.fps)):
                data.qvel[:] = 0
                self._contacts.collect(0)
                self._obey(held, still)
            self._record(0)
            option.gravity, data.qvel[:] = self._shot.gravity, velocity
        self._scenery.begin(0)

    def _wake(self, frame: int, commands: list[Command]) -> None:
        """Start from the animation, at its velocity."""
        for (muscles, figure), drive, command in zip(
            self._cast, self._drives, commands, strict=True
        ):
            pose, velocity = drive.start(frame, command)
            muscles.puppet.place(pose[None], 0)
            self._data.qvel[figure.dofs] = velocity.ravel()
        self._data.qacc_warmstart[:] = 0
        self._overlap.last = None
        self._measure()
        self._is_awake = True

    def _step(self, row: int) -> None:
        model, data, cast = self._model, self._data, self._cast
        self._scenery.move(data, row)
        for muscles, figure in cast:
            self._goal[figure.qpos] = muscles.goals[row]
        mujoco.mj_differentiatePos(model, self._error, 1.0, data.qpos, self._goal)
        for muscles, figure in cast:
            muscles.aim(row, self._error[figure.dofs], self._acceleration[figure.dofs])
        mujoco.mj_step1(model, data)
        mujoco.mj_mulM(model, data, self._inertial, self._acceleration)
        equality = 0
        for muscles, figure in cast:
            equality = muscles.push(row, self._inertial[figure.dofs], equality)
        self._contacts.tighten(row)
        mujoco.mj_step2(model, data)
        self._contacts.note()

    def _measure(self) -> None:
        """Bring the bodies' poses and the speeds of their shapes up to the present state."""
        model, data = self._model, self._data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        velocities = data.cvel.take(self._bodies, axis=0)
        spins, moves = velocities[:, :3], velocities[:, 3:]
        arms = data.geom_xpos - data.subtree_com.take(self._roots, axis=0)
        speeds = rot.length(moves + rot.cross(spins, arms)) + rot.length(spins) * model.geom_rbound
        self._speeds = speeds * self._is_body

    def _reach(self, frame: int, commands: list[Command]) -> float:
        """How far two surfaces may close in one step of this frame."""
        cast = self._shot.characters
        size = max(character.size for character in cast)
        blows = [
            rot.length(hit.impulse) / character.bodies.masses[hit.body]
            for character, command in zip(cast, commands, strict=True)
            for hit in command.hits
        ]
        animated = self._survey.speeds[frame] * max(command.poise for command in commands)
        speed = (max(self._speeds.max(), animated) + max(blows, default=0)) * min(len(cast), 2)
        return float(
            (1.3 * (speed + self._scenery.speed) + size) * self._model.opt.timestep + 0.004 * size
        )

    def _record(self, frame: int) -> None:
        data = self._data
        self._measure()
        self._check(frame)
        contacts = self._contacts.collect(frame)
        cast = zip(self._drives, self._figures, self._muscles, contacts, strict=True)
        for drive, figure, muscles, touching in cast:
            bodies = figure.parts[: len(drive.character.bodies)]
            drive.record(
                frame, Pose(data.xpos[bodies], data.xquat[bodies]), touching, muscles.effort()
            )
        self._is_on_target = all(muscles.is_on_target() for muscles in self._muscles)

    def _check(self, frame: int) -> None:
        """MuJoCo resets a diverged state without a word, and lets some explosions pass."""
        shot, was_reset = self._shot, self._resets[_RESETS].any()
        for character, figure in zip(shot.characters, self._figures, strict=True):
            speeds = self._speeds[figure.geoms]
            if was_reset or not speeds.max() < _RUNAWAY * character.size:
                moves = np.diff(character.motion.position[max(frame - 3, 0) : frame + 2], axis=0)
                fall = rot.length(shot.gravity) * frame / shot.fps
                usual = fall + 10 * rot.length(moves).max() * shot.fps
                if was_reset or not speeds.max() < _RUNAWAY * character.size + usual:
                    body = character.shapes[int(speeds.argmax())].body
                    raise Diverged(character.name, character.bodies.names[body], frame)
