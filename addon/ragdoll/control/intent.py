"""What the behaviours of a character want on one frame, each adding to those before it."""

from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Pin
from ..model.course import Course
from ..model.shot import Hit
from ..model.take import Event
from .motors import Condition
from .senses import Senses


class Intent:
    """Tracks have `steps + 1` rows, from this frame to the next."""

    def __init__(self, senses: Senses, steps: int) -> None:
        count = len(senses.character.bodies)
        self._senses, self._course, self.steps = senses, senses.course, steps
        self.muscles = Condition.fresh(count)
        self.is_down = False  # whether it has lost its strength to a knock-down
        self.rising = np.zeros(count, bool)  # the joints that take up the clip again now
        self.lead_in = 0.0  # seconds in which they join a plan for getting up; 0 if there is none
        self.rejoined = 1.0  # how far it has got back to its clip; 0 while it is limp
        self.follow = 1.0  # see `Performance.follow`
        self.raised = 0.0  # by how much the whole clip is lifted, feet and all
        self.crouch = np.zeros(2)  # metres by which the hips sink, now and on the next frame
        self.bowed = np.zeros(count, bool)  # the joints that bow with that
        self.leg_lifts = np.zeros((2, len(senses.character.legs)))  # shorter yet, likewise
        # The rows of `Gains` whose target takes on a new speed that the motors must not supply.
        self.jolted = np.zeros(count + 1, bool)
        self.pins: list[Pin] = []
        self.hits: list[Hit] = []
        self.forces: Array | None = None
        self.is_lying_still = False
        self.events: list[Event] = []
        self.onward: Pose | None = None  # carries the course from the next frame on

    @property
    def course(self) -> Course:
        """Set it to pause, move or replace the clip. That must come before `target` is read."""
        return self._course

    @course.setter
    def course(self, course: Course) -> None:
        assert "target" not in vars(self), "the clip has been sampled already"
        self._course = course

    @cached_property
    def target(self) -> Pose:
        """(steps + 1, bodies then riders) in joint space: the clip, for behaviours to change."""
        return self._course.targets(self.steps)

    @cached_property
    def shares(self) -> Array:
        """(steps + 1,): how much of the frame has passed at each row."""
        return np.linspace(0, 1, self.steps + 1)

    @property
    def wanted(self) -> Pose:
        """(bodies,): where the clip has them now, in the world."""
        pose = self._course.pose
        return Pose(pose.position + rot.UP * self.raised, pose.rotation)

    @property
    def astray(self) -> float:
        """How far the root is from where it is `wanted`, in sizes."""
        apart = self._senses.pose.position[0] - self.wanted.position[0]
        return float(rot.length(apart)) / self._senses.character.size

    def track(self, body: int) -> Pose:
        """(steps + 1,): where the clip has `body` in the world."""
        track = self._course.poses(self.steps, body)
        track.position[:, 2] += self.raised
        return track

    def add_forces(self, forces: Array) -> None:
        """(bodies, 3) in the world, on their centres."""
        self.forces = forces if self.forces is None else self.forces + forces

    def tell(self, kind: str, body: int = 0, other: str = "", value: float = 0.0) -> None:
        """Put what happened into the report."""
        self.events.append(Event(self._senses.frame, kind, body, other, value))
