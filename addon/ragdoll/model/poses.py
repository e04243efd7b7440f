"""A pose that the animator wants a character to pass through."""

from dataclasses import dataclass, field

from ..maths.pose import Pose


@dataclass(frozen=True)
class KeyPose:
    frame: int  # from which the character is steered to the pose
    lead: int = field(metadata={"span": True})  # frames until it is in the pose
    name: str
    pose: Pose  # (bodies,) in the world
    # (rows, bodies) in the world, from `frame` on. `run/steering.py` finds it from a first run.
    way: Pose | None = None

    @property
    def frames(self) -> int:
        return self.lead + 1
