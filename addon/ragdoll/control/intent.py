"""What the body means to do on one frame, as far as the earlier stages have settled it."""

from functools import cached_property

import numpy as np

from ..legs.stance import Destination
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Support
from ..model.holds import Link, Pass
from ..model.shot import Hit
from ..model.take import Event
from .motors import Condition
from .requests import Anchor, Goal, Play
from .senses import Fall, Senses


class Intent:
    """Behaviours only read it. `Requests` says what most of its fields mean."""

    def __init__(self, senses: Senses, steps: int) -> None:
        count = len(senses.character.bodies)
        self._senses, self.steps = senses, steps
        self.phase, self.course, self.lead_in = senses.phase, senses.course, senses.lead_in
        self.muscles = Condition.fresh(count)
        self.may_rise = False  # whether the character is limp but strong enough to get up
        self.rejoined = 1.0  # from 0 (limp) to 1 (back on its clip)
        self.follow = 1.0  # see `Performance.follow`
        self.stride = 1.0
        self.is_unsettled = self.is_lost = self.is_lying_still = False
        self.fall: Fall | None = None
        self.then_play: Play | None = None
        self.crouch = np.zeros(2)
        self.foot_shifts: dict[int, Array] = {}
        self.destination: Destination | None = None
        self.support: Support | None = None
        self.goals: dict[int, Goal] = {}  # by the limb's first body
        self.anchors: dict[int, Anchor] = {}  # by body
        # The rows of `Gains` whose target takes on a new speed that the motors must not supply.
        self.jolted = np.zeros(count + 1, bool)
        self.links: list[Link] = []
        self.passes: list[Pass] = []
        self.hits: list[Hit] = []
        self.forces: Array | None = None
        self.events: list[Event] = []

    @cached_property
    def target(self) -> Pose:
        """(steps + 1, bodies then riders) in joint space. Read it only after the COURSE stage."""
        return self.course.targets(self.steps)

    @cached_property
    def shares(self) -> Array:
        """(steps + 1,): how much of the frame has passed at each row."""
        return np.arange(self.steps + 1) / self.steps

    @property
    def astray(self) -> float:
        """The distance of the root from its place on the course, in sizes."""
        apart = self._senses.pose.position[0] - self.course.pose.position[0]
        return float(rot.length(apart)) / self._senses.character.size

    def track(self, body: int) -> Pose:
        """(steps + 1,): where the course has `body` in the world."""
        return self.course.poses(self.steps, body)

    @property
    def struck(self) -> Array:
        """The change of the whole body's speed by hits and forces."""
        impulse = sum((hit.impulse for hit in self.hits), np.zeros(3))
        if self.forces is not None:
            impulse = impulse + self.forces.sum(0) / self._senses.surroundings.shot.fps
        return np.asarray(impulse / self._senses.character.mass)

    @property
    def push(self) -> Array:
        """The change of the whole body's speed by hits, forces and `Senses.blows`."""
        impulse = sum((blow.impulse for blow in self._senses.blows), np.zeros(3))
        return np.asarray(self.struck + impulse / self._senses.character.mass)
