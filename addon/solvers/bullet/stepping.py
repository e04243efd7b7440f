"""Steps a Shot in Blender's rigid body world."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from ...progress import portion
from ...ragdoll import rotation as rot
from ...ragdoll.drive import Command, Drive
from ...ragdoll.pose import Pose
from ...ragdoll.rotation import Array
from ...ragdoll.shot import Diverged, Run, Shot
from .figure import Figure
from .muscles import Muscles
from .overlap import Overlap
from .scenery import Scenery
from .studio import Studio
from .touches import Meeting, Touches

_RUNAWAY = 300.0  # sizes a second beyond the animation and a free fall
_WEDGED = 0.005  # of its size: a body that a keyframed one drags this far into a wall goes through


@dataclass
class Player:
    """One character's part in the simulation."""

    drive: Drive
    overlap: Overlap
    figure: Figure
    muscles: Muscles
    is_wedged: Array

    def riders(self, command: Command, row: int) -> Pose:
        return command.target[row, len(self.is_wedged) :]

    def shapes(self, bodies: Pose, command: Command, row: int) -> Array:
        """(shapes, 4, 4) in the world."""
        places = self.overlap.lifted(self.riders(command, row))
        return (bodies[self.overlap.owners] @ places).matrix()


def run(shot: Shot) -> Run:
    world = World(shot)
    is_clear = yield from portion(world.survey(), 0, 0.1)
    with closing(world):
        for frame in range(shot.frame_count - 1):
            if not (is_clear[frame] and world.skips(frame)):
                world.advance(frame)
                yield 0.1 + 0.9 * frame / shot.frame_count
    return tuple(drive.performance() for drive in world.drives)


class World:
    def __init__(self, shot: Shot) -> None:
        # Each step is a frame of the private scene, and costs far more than one of Bullet's own.
        self._shot, self._steps = shot, max(2, round(shot.rate / shot.fps / 2))
        self.drives = [Drive(shot, character, self._steps) for character in shot.characters]
        self._scenery = Scenery(shot.colliders)
        self._overlaps = [Overlap(c, shot.fps, self._scenery) for c in shot.characters]
        self._touches = Touches(shot.characters, self._overlaps, self._scenery)
        self._studio: Studio | None = None
        self._players: list[Player] = []
        self._is_on_target, self._is_awake = True, False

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

    def skips(self, frame: int) -> bool:
        """Leave out the steps after a clear `frame` if they would only repeat the animation."""
        is_idle = self._is_on_target and all(drive.is_idle(frame) for drive in self.drives)
        if is_idle and self._shot.shortcuts:
            self._is_awake = False
        return is_idle and self._shot.shortcuts

    def advance(self, frame: int) -> None:
        """Simulate from `frame` to the next."""
        self._studio = studio = self._studio or Studio(self._shot, self._steps)
        with studio.entered():
            if not self._players:
                self._build(studio)
            cast = [(player, player.drive.command(frame)) for player in self._players]
            colliders = self._scenery.places(frame, self._steps)
            self._scenery.begin(frame, self._steps)
            if not self._is_awake:
                self._wake(studio, frame, cast, colliders[0])
            for player, command in cast:
                self._begin(frame, player, command)
            glancing = []
            for row in range(1, self._steps + 1):
                self._step(studio, row)
                self._check(frame + 1)
                if row == self._steps // 2:
                    glancing = self._meet(cast, row, colliders[row])[1]
        poses, meetings = self._meet(cast, self._steps, colliders[-1])
        meetings += [m._replace(touch=m.touch._replace(gap=max(m.touch.gap, 0))) for m in glancing]
        self._record(frame + 1, cast, poses, meetings)

    def close(self) -> None:
        if self._studio:
            self._studio.close()

    def _build(self, studio: Studio) -> None:
        shot = self._shot
        studio.add_world()
        self._scenery.build(studio)
        for drive, overlap in zip(self.drives, self._overlaps, strict=True):
            character = drive.character
            figure = Figure(studio, character, drive.targets, overlap.pairs)
            muscles = Muscles(figure, character, shot.gravity, 1 / (shot.fps * self._steps))
            is_wedged = np.zeros(len(character.bodies), bool)
            self._players.append(Player(drive, overlap, figure, muscles, is_wedged))
        studio.start()

    def _wake(
        self, studio: Studio, frame: int, cast: list[tuple[Player, Command]], colliders: Array
    ) -> None:
        """Start from the animation. Only a run-up can give the bodies its velocity."""
        run_ups = [p.muscles.wake(*p.drive.start(frame, command)) for p, command in cast]
        self._scenery.move(0)
        for row in range(2):
            for player, run_up in zip(self._players, run_ups, strict=True):
                player.figure.hold(run_up[row])
            studio.step()
        for player, command in cast:
            player.figure.release()
            player.muscles.begin(command)
            player.overlap.wake(frame)
        if frame == 0:
            poses, meetings = self._meet(cast, 0, colliders)
            self._ease_out(poses, meetings)
            contacts = self._touches.contacts(0, meetings)
            for drive, touching in zip(self.drives, contacts, strict=True):
                drive.record(0, drive.character.motion[0], touching, np.zeros(1))
        self._is_awake = True

    def _ease_out(self, poses: list[Pose], meetings: list[Meeting]) -> None:
        """Bullet would shoot out what starts inside something."""
        for index, shape, _, _, touch in meetings:
            character, overlap = self.drives[index].character, self._overlaps[index]
            if touch.gap < 0 and not character.prop:
                back = rot.inverse(poses[index].rotation[overlap.owners[shape]])
                overlap.ease_out(
                    shape, rot.rotate(back, touch.normal) * (character.skin - touch.gap)
                )

    def _begin(self, frame: int, player: Player, command: Command) -> None:
        overlap, figure = player.overlap, player.figure
        player.muscles.begin(command)
        overlap.update(frame, command.poise)
        figure.reshape(overlap.lifted(player.riders(command, -1)))
        shapes = player.shapes(player.muscles.pose(0), command, -1)
        is_solid = ~(command.keyframed | player.is_wedged)
        figure.let_through(overlap.passing(frame, shapes, command.poise), is_solid)

    def _step(self, studio: Studio, row: int) -> None:
        self._scenery.move(row)
        for player in self._players:
            player.muscles.drive(row - 1)
        studio.step()
        poses = studio.poses()
        for player in self._players:
            player.muscles.feel(player.figure.read(poses))

    def _check(self, frame: int) -> None:
        shot = self._shot
        for character, player in zip(shot.characters, self._players, strict=True):
            speeds, most = player.muscles.speeds, _RUNAWAY * character.size
            if not speeds.max() < most:
                moves = np.diff(character.motion.position[max(frame - 3, 0) : frame + 2], axis=0)
                most += rot.length(shot.gravity) * frame / shot.fps
                if not speeds.max() < most + 10 * rot.length(moves).max() * shot.fps:
                    raise Diverged(character.name, character.bodies.names[speeds.argmax()], frame)

    def _meet(
        self, cast: list[tuple[Player, Command]], row: int, colliders: Array
    ) -> tuple[list[Pose], list[Meeting]]:
        poses = [player.muscles.pose(row) for player, _ in cast]
        shapes = [p.shapes(pose, c, row) for (p, c), pose in zip(cast, poses, strict=True)]
        return poses, self._touches.meetings(shapes, colliders)

    def _record(
        self,
        frame: int,
        cast: list[tuple[Player, Command]],
        poses: list[Pose],
        meetings: list[Meeting],
    ) -> None:
        contacts = self._touches.contacts(frame, meetings)
        for (player, command), pose, touching in zip(cast, poses, contacts, strict=True):
            player.drive.record(frame, pose, touching, player.muscles.effort())
            is_wedged = np.zeros_like(player.is_wedged)
            if command.keyframed.any():
                deepest = _WEDGED * player.drive.character.size
                is_wedged[[c.body for c in touching if c.depth > deepest]] = True
            player.is_wedged = is_wedged
        self._is_on_target = all(player.muscles.is_on_target() for player in self._players)
