"""What the behaviours of a character want on one frame, each adding to those before it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.limb_ik import Chain
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Pin
from ..model.course import Course
from ..model.holds import Link, Pass
from ..model.shot import Hit
from ..model.take import Event
from .motors import Condition
from .senses import Senses, Upset


@dataclass(frozen=True)
class Goal:
    """Where the end joint of a limb is to be, in the world."""

    limb: Chain
    position: Array  # (steps + 1, 3)
    rotation: Array | None = None  # (steps + 1, 4) of the foot or hand; None goes with the limb
    base: Pose | None = None  # the body on which the limb turns, if not where the target has it
    priority: int = 0


class Intent:
    """Tracks have `steps + 1` rows, from this frame to the next."""

    def __init__(self, senses: Senses, steps: int) -> None:
        count = len(senses.character.bodies)
        self._senses, self._course, self.steps = senses, senses.course, steps
        self.muscles = Condition.fresh(count)
        self.is_down = False  # whether it has lost its strength to a knock-down
        self.rising = np.zeros(count, bool)  # the joints that take up the clip again now
        self.lead_in = 0.0  # seconds in which they join a plan for getting up; 0 if there is none
        self.is_getting_up = False  # whether its course is such a plan, for others to leave alone
        self.rejoined = 1.0  # how far it has got back to its clip; 0 while it is limp
        self.footing: Array | None = None  # where to blend up to, if not over the root
        self.follow = 1.0  # see `Performance.follow`
        self.raised = 0.0  # by how much the whole clip is lifted, feet and all
        self.offset = np.zeros(3)  # by how much the root has left the clip, on purpose
        self.lurch = np.zeros(3)  # a change of speed that it gives itself, to be kept up with
        self.haste = np.zeros(3)  # how fast it is losing its balance; 1 is a fall
        self.is_handed_over = False  # whether it takes up a new course, from another pose
        self.goals: dict[int, Goal] = {}  # by the limb's first body
        self.foot_shifts: dict[int, Array] = {}  # (steps + 1, 3), likewise: of feet that are caught
        self.upset: Upset | None = None
        self.crouch = np.zeros(2)  # metres by which the hips sink, now and on the next frame
        self.bowed = np.zeros(count, bool)  # the joints that bow with that
        self.leg_lifts = np.zeros((2, len(senses.character.legs)))  # shorter yet, likewise
        # The rows of `Gains` whose target takes on a new speed that the motors must not supply.
        self.jolted = np.zeros(count + 1, bool)
        self.pins: list[Pin] = []
        self.links: list[Link] = []
        self.passes: list[Pass] = []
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
        assert "target" not in vars(self)
        self._course = course

    @cached_property
    def target(self) -> Pose:
        """(steps + 1, bodies then riders) in joint space: the clip, for behaviours to change."""
        return self._course.targets(self.steps)

    @cached_property
    def shares(self) -> Array:
        """(steps + 1,): how much of the frame has passed at each row."""
        return np.arange(self.steps + 1) / self.steps

    @property
    def wanted(self) -> Pose:
        """(bodies,): where the clip has them now, in the world."""
        pose = self._course.pose
        return Pose(pose.position + rot.UP * self.raised, pose.rotation)

    @property
    def astray(self) -> float:
        """How far the root is from where it is `wanted`, in sizes."""
        wanted = self._course.pose.position[0] + rot.UP * self.raised
        apart = self._senses.pose.position[0] - wanted - self.offset
        return float(rot.length(apart)) / self._senses.character.size

    def track(self, body: int) -> Pose:
        """(steps + 1,): where the clip has `body` in the world."""
        track = self._course.poses(self.steps, body)
        track.position[:, 2] += self.raised
        return track

    @property
    def push(self) -> Array:
        """The change of the whole body's speed from outside, the ground apart."""
        senses = self._senses
        impulses = [hit.impulse for hit in self.hits] + [blow.impulse for blow in senses.blows]
        impulse = sum(impulses, np.zeros(3))
        if self.forces is not None:
            impulse = impulse + self.forces.sum(0) / senses.surroundings.shot.fps
        return np.asarray(impulse / senses.character.mass)

    def turn(self, bodies: list[int], turns: Array) -> None:
        """Add `turns` (steps + 1, bodies, 3), vectors in the world, to those joints' targets."""
        local = (turns[..., None, :] @ self._axes[bodies])[..., 0, :]
        joints = self.target.rotation
        joints[:, bodies] = rot.multiply(joints[:, bodies], rot.from_vector(local))

    @cached_property
    def _axes(self) -> Array:
        return rot.to_matrix(self._course.pose.rotation)

    def reach(self, goal: Goal) -> None:
        """Have the IK pass bring a limb to `goal`, unless it has one of a higher priority."""
        if goal.priority >= self.goals.get(goal.limb.hip, goal).priority:
            self.goals[goal.limb.hip] = goal

    def lose_balance(self, other: str = "", is_certain: bool = False) -> None:
        """Be knocked down by `other` on the next frame, if Knock-Down is on or it `is_certain`."""
        self.upset = Upset(other, is_certain)

    def add_forces(self, forces: Array) -> None:
        """(bodies, 3) in the world, on their centres."""
        self.forces = forces if self.forces is None else self.forces + forces

    def tell(self, kind: str, body: int = 0, other: str = "", value: float = 0.0) -> None:
        """Put what happened into the report."""
        self.events.append(Event(self._senses.frame, kind, body, other, value))
