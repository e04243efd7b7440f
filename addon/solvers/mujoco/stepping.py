"""Steps a Shot in MuJoCo."""

from collections.abc import Iterator
from contextlib import contextmanager

import mujoco
import numpy as np

from ...ragdoll import rotation as rot
from ...ragdoll.drive import Command, Drive
from ...ragdoll.pose import Pose
from ...ragdoll.rotation import Array
from ...ragdoll.shot import BEFORE_THE_START, Diverged, Run, Shot
from .contacts import Contacts
from .model import build
from .muscles import Muscles
from .overlap import Overlap
from .scenery import Scenery
from .touches import Surfaces

_EASING_TIME = 0.6  # seconds
_EXPULSIONS = 3  # attempts on each frame
_RUNAWAY = 300.0  # sizes a second beyond the animation and a free fall
_RESETS = [
    int(getattr(mujoco.mjtWarning, f"mjWARN_BAD{name}")) for name in ("QPOS", "QVEL", "QACC")
]


def run(shot: Shot) -> Run:
    with _silenced():
        world = World(shot)
    for frame in range(shot.frame_count - 1):
        if not world.skips(frame):
            with _silenced():
                world.advance(frame)
            yield frame / shot.frame_count
    return tuple(drive.performance() for drive in world.drives)


@contextmanager
def _silenced() -> Iterator[None]:
    """Keep MuJoCo from writing a log file. A callback that is left set hangs bpy 4.5 at exit."""
    mujoco.set_mju_user_warning(lambda _message: None)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(None)


class World:
    def __init__(self, shot: Shot) -> None:
        self._shot, self._steps = shot, max(1, round(shot.rate / shot.fps))
        built = build(shot, 1 / (shot.fps * self._steps))
        self._model, self._figures = built.model, built.figures
        self._data = data = mujoco.MjData(built.model)
        self.drives = [Drive(shot, character, self._steps) for character in shot.characters]
        self._muscles = [
            Muscles(built.model, data, figure, character)
            for figure, character in zip(built.figures, shot.characters, strict=True)
        ]
        self._cast = list(zip(self._muscles, built.figures, strict=True))
        self._scenery = Scenery(built, shot.colliders, self._steps)
        self._surfaces = Surfaces(built, shot, self._scenery)
        self._overlap = Overlap(built, shot, self.drives, self._scenery, self._surfaces)
        self._contacts = Contacts(built, data, shot, self._scenery, self._surfaces)
        self._goal = built.model.qpos0.copy()
        self._error, self._acceleration, self._inertial = np.zeros((3, built.model.nv))
        self._is_on_target, self._is_awake = True, False
        self._is_still = not (shot.fields or any(collider.moves for collider in shot.colliders))

    def skips(self, frame: int) -> bool:
        """Leave out the steps after `frame` if they would only repeat the animation, or a rest."""
        if not self._shot.shortcuts:
            return False
        if self._is_still and all(drive.is_resting(frame) for drive in self.drives):
            for drive in self.drives:
                drive.rest(frame)
            return True
        is_idle = self._is_on_target and all(drive.is_idle(frame) for drive in self.drives)
        if is_idle and self._overlap.is_clear[frame]:
            self._is_awake = False
            return True
        return False

    def advance(self, frame: int) -> None:
        """Simulate from `frame` to the next."""
        commands = [drive.command(frame) for drive in self.drives]
        if not self._is_awake:
            self._wake(frame, commands)
        self._scenery.begin(frame)
        self._surfaces.look_ahead(self._reach(frame, commands))
        tolerances = self._overlap.tolerances(frame, self._steps, [c.poise for c in commands])
        if not frame and not self._overlap.is_clear[0]:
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
            for drive, contacts in zip(self.drives, inside, strict=True):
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
            self._cast, self.drives, commands, strict=True
        ):
            pose, velocity = drive.start(frame, command)
            muscles.puppet.place(pose[None], 0)
            self._data.qvel[figure.dofs] = velocity.ravel()
        self._data.qacc_warmstart[:] = 0
        self._overlap.forget()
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
        bodies = model.geom_bodyid
        spins, moves = data.cvel[bodies, :3], data.cvel[bodies, 3:]
        arms = data.geom_xpos - data.subtree_com[model.body_rootid[bodies]]
        speeds = rot.length(moves + rot.cross(spins, arms)) + rot.length(spins) * model.geom_rbound
        self._speeds = speeds * ~self._surfaces.is_scenery[: model.ngeom]

    def _reach(self, frame: int, commands: list[Command]) -> float:
        """How far two surfaces may close in one step of this frame."""
        cast = self._shot.characters
        size = max(character.size for character in cast)
        blows = [
            rot.length(hit.impulse) / character.bodies.masses[hit.body]
            for character, command in zip(cast, commands, strict=True)
            for hit in command.hits
        ]
        animated = (
            self._overlap.travel[frame].max() * self._shot.fps * max(c.poise for c in commands)
        )
        speed = (max(self._speeds.max(), animated) + max(blows, default=0)) * min(len(cast), 2)
        return float(
            (1.3 * (speed + self._scenery.speed) + size) * self._model.opt.timestep + 0.004 * size
        )

    def _record(self, frame: int) -> None:
        data = self._data
        self._measure()
        self._check(frame)
        contacts = self._contacts.collect(frame)
        cast = zip(self.drives, self._figures, self._muscles, contacts, strict=True)
        for drive, figure, muscles, touching in cast:
            bodies = figure.parts[: len(drive.character.bodies)]
            drive.record(
                frame, Pose(data.xpos[bodies], data.xquat[bodies]), touching, muscles.effort()
            )
        self._is_on_target = all(muscles.is_on_target() for muscles in self._muscles)

    def _check(self, frame: int) -> None:
        """MuJoCo resets a diverged state without a word, and lets some explosions pass."""
        shot, was_reset = self._shot, self._data.warning.number[_RESETS].any()
        fall = rot.length(shot.gravity) * frame / shot.fps
        for character, figure in zip(shot.characters, self._figures, strict=True):
            speeds = self._speeds[figure.geoms]
            if was_reset or not speeds.max() < _RUNAWAY * character.size:
                moves = np.diff(character.motion.position[max(frame - 3, 0) : frame + 2], axis=0)
                usual = fall + 10 * rot.length(moves).max() * shot.fps
                if was_reset or not speeds.max() < _RUNAWAY * character.size + usual:
                    body = character.shapes[int(speeds.argmax())].body
                    raise Diverged(character.name, character.bodies.names[body], frame)
