"""A pose that the animator wants a character to pass through."""

from dataclasses import dataclass, field

from ..maths.pose import Pose


@dataclass(frozen=True)
class KeyPose:
    frame: int  # from which it is steered there
    lead: int = field(metadata={"span": True})  # frames until it is in the pose
    name: str
    pose: Pose  # (bodies,) in the world
    # (rows, bodies) in the world, from `frame` on. A first run tells it: see `run/steering.py`.
    way: Pose | None = None

    @property
    def frames(self) -> int:
        return self.lead + 1
