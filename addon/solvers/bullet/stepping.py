"""Steps a Shot in Blender's rigid body world."""

from collections.abc import Generator
from contextlib import closing

import numpy as np

from ...progress import portion
from ...ragdoll.control.drive import Drive
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Shot
from ...ragdoll.model.take import BEFORE_THE_START, Diverged, Run
from .overlap import Overlap
from .player import Player
from .private_scene import PrivateScene
from .scenery import Scenery
from .touches import Meeting, Touches

_LEAST_RATE = 120  # steps a second; with fewer, a fast foot gets into a wall
_EASING_STEPS = 30
_RUNAWAY = 300.0  # sizes a second beyond the animation and a free fall


def run(shot: Shot) -> Run:
    world = World(shot)
    is_clear = yield from portion(world.survey(), 0, 0.1)
    with closing(world):
        for frame in range(shot.frame_count - 1):
            if not (shot.shortcuts and world.skips(frame, is_clear[frame])):
                world.advance(frame)
                yield 0.1 + 0.9 * frame / shot.frame_count
    return tuple(drive.performance() for drive in world.drives)


class World:
    """Nothing is added to the file until a frame has to be simulated."""

    def __init__(self, shot: Shot) -> None:
        # Each step is a frame of the private scene, and costs far more than one of Bullet's own.
        self._shot, self._steps = shot, max(1, round(max(shot.rate / 2, _LEAST_RATE) / shot.fps))
        self.drives = [Drive(shot, character, self._steps) for character in shot.characters]
        self._scenery = Scenery(shot.colliders)
        self._overlaps = [Overlap(c, shot.fps, self._scenery) for c in shot.characters]
        self._touches = Touches(shot.characters, self._overlaps, self._scenery)
        self._scene = PrivateScene(shot, self._steps)
        self._players: list[Player] = []
        self._is_on_target, self._is_awake = True, False
        self._is_still = not (shot.fields or any(collider.moves for collider in shot.colliders))

    def survey(self) -> Generator[float, None, Array]:
        """Returns, from each frame to the next, whether the animation meets nothing."""
        is_barred = np.zeros(self._shot.frame_count - 1, bool)
        for frame in range(len(is_barred)):
            colliders = self._scenery.places(frame, 2)
            cast = zip(self._overlaps, self.drives, strict=True)
            shapes = [overlap.survey(frame, drive.targets, colliders) for overlap, drive in cast]
            is_barred[frame] = self._touches.is_anything_near(shapes, colliders)
            yield frame / len(is_barred)
        for overlap in self._overlaps:
            is_barred |= overlap.conclude()
        is_barred[:-1] |= is_barred[1:].copy()
        return ~is_barred

    def skips(self, frame: int, is_clear: bool) -> bool:
        """Leave out the steps after `frame` if they would only repeat the animation, or a rest."""
        if self._is_still and all(drive.is_resting(frame) for drive in self.drives):
            for drive in self.drives:
                drive.rest(frame)
            return True
        is_idle = is_clear and self._is_on_target and all(d.is_idle(frame) for d in self.drives)
        self._is_awake &= not is_idle
        return is_idle

    def advance(self, frame: int) -> None:
        """Simulate from `frame` to the next."""
        colliders, steps = self._scenery.places(frame, self._steps), self._steps
        with self._scene.entered():
            if not self._players:
                self._build()
            self._scenery.begin(frame, steps)
            for player in self._players:
                player.take_orders(frame)
            if not self._is_awake:
                self._wake(frame, colliders[0])
            for player in self._players:
                player.prepare(frame, steps)
            glancing: list[Meeting] = []
            for row in range(1, steps + 1):
                self._scenery.move(row)
                for player in self._players:
                    player.muscles.drive(row - 1)
                self._step(frame + 1)
                if row == steps // 2:
                    glancing = self._meet(row, colliders[row])[1]
        self._record(frame + 1, *self._meet(steps, colliders[-1]), glancing)
        self._is_on_target = all(player.muscles.is_on_target() for player in self._players)

    def close(self) -> None:
        self._scene.close()

    def _build(self) -> None:
        self._scenery.build(self._scene)
        for drive, overlap in zip(self.drives, self._overlaps, strict=True):
            self._players.append(Player(self._scene, drive, overlap, self._shot.gravity))
        self._scene.start()

    def _wake(self, frame: int, colliders: Array) -> None:
        """Start from the animation, at its velocity."""
        starts = [player.drive.start(frame, player.command) for player in self._players]
        self._scenery.move(0)
        self._run_up(starts)
        for overlap in self._overlaps:
            overlap.wake(frame)
        if frame == 0 and self._ease_out(colliders):
            cast = zip(self._players, starts, strict=True)
            self._run_up([(player.muscles.joints(0), velocity) for player, (_, velocity) in cast])
        self._is_awake = True

    def _run_up(self, starts: list[tuple[Pose, Array]]) -> None:
        """Only being moved by hand gives a rigid body a velocity."""
        poses = [p.muscles.wake(*start) for p, start in zip(self._players, starts, strict=True)]
        for row in range(2):
            for player, run_up in zip(self._players, poses, strict=True):
                player.rigid.hold(run_up[row])
            self._scene.step()
        for player in self._players:
            player.rigid.release()

    def _ease_out(self, colliders: Array) -> bool:
        """With time stopped, let what starts inside something come out. Returns whether any did."""
        poses, inside = self._meet(0, colliders)
        noticeable = min(character.size for character in self._shot.characters) / 1000
        if all(meeting.touch.gap > -noticeable for meeting in inside):
            return False
        for player in self._players:
            player.prepare(0, 0)
            player.rigid.release(~player.command.keyframed)
        with self._scene.time_stopped():
            for _ in range(_EASING_STEPS):
                self._step(0)
        contacts = self._touches.contacts(BEFORE_THE_START, inside)
        for player, pose, touching in zip(self._players, poses, contacts, strict=True):
            player.record(0, pose, touching)
        self._record(0, *self._meet(0, colliders), [])
        return True

    def _step(self, frame: int) -> None:
        shot = self._shot
        self._scene.step()
        poses = self._scene.poses()
        for character, player in zip(shot.characters, self._players, strict=True):
            speeds, most = player.muscles.feel(player.rigid.read(poses)), _RUNAWAY * character.size
            if not speeds.max() < most:
                moves = np.diff(character.motion.position[max(frame - 3, 0) : frame + 2], axis=0)
                most += rot.length(shot.gravity) * frame / shot.fps
                if not speeds.max() < most + 10 * rot.length(moves).max() * shot.fps:
                    raise Diverged(character.name, character.bodies.names[speeds.argmax()], frame)

    def _meet(self, row: int, colliders: Array) -> tuple[list[Pose], list[Meeting]]:
        poses = [player.muscles.pose(row) for player in self._players]
        shapes = [p.shapes(pose, row) for p, pose in zip(self._players, poses, strict=True)]
        return poses, self._touches.meetings(shapes, colliders)

    def _record(
        self, frame: int, poses: list[Pose], meetings: list[Meeting], glancing: list[Meeting]
    ) -> None:
        """`glancing` are meetings between the frames, where no depth shows."""
        shallow = [m._replace(touch=m.touch._replace(gap=max(m.touch.gap, 0))) for m in glancing]
        contacts = self._touches.contacts(frame, meetings + shallow)
        for player, pose, touching in zip(self._players, poses, contacts, strict=True):
            player.record(frame, pose, touching)
