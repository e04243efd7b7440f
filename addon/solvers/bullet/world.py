"""A Shot in Blender's rigid body world, stepped from one frame to the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.course import Course
from ...ragdoll.model.shot import Shot
from ...ragdoll.model.take import BEFORE_THE_START, Sensed
from ...ragdoll.run.engine import Start, require_sane
from .ignoring import add_ignoring
from .links import pull_links
from .overlap import Overlap
from .passes import Passes
from .player import Player, Saved
from .private_scene import PrivateScene
from .scenery import Scenery
from .seams import pull_seams
from .touches import Meeting, Touches

_LEAST_RATE = 120  # steps a second; with fewer, a fast foot gets into a wall
_EASING_STEPS = 30


class Snapshot(NamedTuple):
    players: list[Saved]
    is_on_target: bool


class World:
    """An `Engine`. Nothing is added to the file until a frame has to be simulated.

    Bullet's own state cannot be read. So saving takes the world down, and this run goes on just as
    one that resumes would: in a new world, with a run-up.
    """

    save_every = 30

    def __init__(
        self,
        shot: Shot,
        scenery: Scenery,
        overlaps: list[Overlap],
        is_clear: Array,
        pinnable: list[list[int]],
    ) -> None:
        """`is_clear` says of each frame whether the animation meets nothing until the next."""
        # Each step is a frame of the private scene, and costs far more than one of Bullet's own.
        self._shot, self.steps = shot, max(1, round(max(shot.rate / 2, _LEAST_RATE) / shot.fps))
        self._scenery, self._overlaps = copy(scenery), overlaps
        self._is_clear, self._pinnable = is_clear, pinnable
        self._touches = Touches(shot.characters, overlaps, scenery)
        self._scene = PrivateScene(shot, self.steps)
        self._players: list[Player] = []
        self._saved: list[Saved] = []  # what the next world starts from
        self._is_on_target = True

    def is_clear(self, frame: int, courses: list[Course]) -> bool:
        if not self._is_on_target or all(course.is_animation_at(frame) for course in courses):
            return bool(self._is_on_target and self._is_clear[frame])
        colliders, cast = self._scenery.places(frame, 2), zip(self._overlaps, courses, strict=True)
        shapes = [overlap.look(course, colliders).places for overlap, course in cast]
        return not self._touches.is_anything_near(shapes, colliders)

    def wake(self, frame: int, starts: list[Start], commands: list[Command]) -> list[Sensed]:
        with self._ordered(frame, commands):
            self._run_up(starts)
            for player in self._players:
                player.wake()
            if frame or not (eased := self._ease_out()):
                return []
            cast = zip(self._players, starts, strict=True)
            self._run_up([(player.muscles.joints(0), velocity) for player, (_, velocity) in cast])
        return eased

    def step(self, frame: int, commands: list[Command]) -> None:
        colliders, steps = self._scenery.places(frame, self.steps), self.steps
        with self._ordered(frame, commands):
            for player in self._players:
                player.prepare(steps)
            glancing: list[Meeting] = []
            for row in range(1, steps + 1):
                self._scenery.move(row)
                for player in self._players:
                    player.rigid.resize(frame + row / steps)
                self._drive(commands, row - 1)
                self._step(frame + 1)
                if row == steps // 2:
                    glancing = self._meet(row, colliders[row])[1]
        self._poses, meetings = self._meet(steps, colliders[-1])
        # Between the frames no depth shows.
        shallow = [m._replace(touch=m.touch._replace(gap=max(m.touch.gap, 0))) for m in glancing]
        self._meetings = meetings + shallow
        self._is_on_target = all(player.muscles.is_on_target() for player in self._players)

    def sense(self, frame: int) -> list[Sensed]:
        contacts = self._touches.contacts(frame, self._meetings)
        return list(map(Player.sense, self._players, self._poses, contacts))

    def save(self) -> Snapshot:
        snapshot = Snapshot([player.save() for player in self._players], self._is_on_target)
        self.restore(snapshot)
        return snapshot

    def restore(self, saved: Snapshot) -> None:
        self.close()
        self._scene, self._players = PrivateScene(self._shot, self.steps), []
        self._saved, self._is_on_target = saved

    def close(self) -> None:
        self._scene.close()

    @contextmanager
    def _ordered(self, frame: int, commands: list[Command]) -> Iterator[None]:
        """In the private scene, with all ready for the steps after `frame`."""
        gravity = self._shot.gravity_at(frame)
        with self._scene.entered():
            self._scene.set_gravity(gravity)
            if is_new := not self._players:
                self._build(frame)
            self._scenery.begin(frame, self.steps)
            for player, command in zip(self._players, commands, strict=True):
                player.take_orders(frame, command, gravity)
            self._passes.obey(commands)
            if is_new and self._saved:
                self._hand_over(list(map(Player.restore, self._players, self._saved)))
            yield

    def _drive(self, commands: list[Command], row: int) -> None:
        cast = [player.muscles for player in self._players]
        for muscles, character in zip(cast, self._shot.characters, strict=True):
            muscles.plan(row)
            if character.cloth and len(character.cloth.seams):
                pull_seams(muscles, character.cloth.seams, self._scene.timestep)
        pull_links(cast, commands, row, self._scene.timestep)
        for muscles in cast:
            muscles.drive(row)

    def _build(self, frame: int) -> None:
        self._scenery.build(self._scene, frame)
        cast = zip(self._shot.characters, self._overlaps, self._pinnable, strict=True)
        self._players = [Player(self._scene, *own) for own in cast]
        self._passes = Passes(self._shot, [player.rigid for player in self._players])
        bodies = [player.rigid.objects for player in self._players]
        add_ignoring(self._scene, self._shot, bodies, self._scenery.objects)
        self._scene.start()

    def _run_up(self, starts: list[Start]) -> None:
        cast = zip(self._players, starts, strict=True)
        self._hand_over([player.muscles.wake(*start) for player, start in cast])

    def _hand_over(self, poses: list[tuple[Pose, Pose]]) -> None:
        """Only being moved by hand, through two `poses`, gives a rigid body a velocity."""
        self._scenery.move(0)
        for row in range(2):
            for player, run_up in zip(self._players, poses, strict=True):
                player.rigid.hold(run_up[row])
            self._scene.step()
        for player in self._players:
            player.rigid.release()

    def _ease_out(self) -> list[Sensed]:
        """With time stopped, let what starts inside something come out."""
        colliders = self._scenery.places(0, self.steps)[0]
        inside = self._meet(0, colliders)[1]
        noticeable = min(character.size for character in self._shot.characters) / 1000
        if all(meeting.touch.gap > -noticeable for meeting in inside):
            return []
        for player in self._players:
            player.prepare(0)
            player.rigid.release(~player.command.keyframed)
        with self._scene.time_stopped():
            for _ in range(_EASING_STEPS):
                self._step(0)
        self._poses, self._meetings = self._meet(0, colliders)
        eased = zip(self.sense(0), self._touches.contacts(BEFORE_THE_START, inside), strict=True)
        return [replace(now, contacts=(*before, *now.contacts)) for now, before in eased]

    def _step(self, frame: int) -> None:
        self._scene.step()
        poses = self._scene.poses()
        for character, player in zip(self._shot.characters, self._players, strict=True):
            speeds = player.muscles.feel(player.rigid.read(poses))
            require_sane(self._shot, character, frame, speeds, np.arange(len(speeds)))

    def _meet(self, row: int, colliders: Array) -> tuple[list[Pose], list[Meeting]]:
        poses = [player.muscles.pose(row) for player in self._players]
        shapes = [p.shapes(pose, row) for p, pose in zip(self._players, poses, strict=True)]
        return poses, list(filter(self._passes.is_felt, self._touches.meetings(shapes, colliders)))
