"""What a character carries from one frame to the next, besides the pose and speed of its bodies."""

from dataclasses import dataclass, field

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Command
from ..model.shot import STANDABLE, Character
from ..model.take import Contact
from .footing import Crouch
from .ground import Climb
from .motors import DOWN, SWITCH_TIME
from .reactions import Crossfade, KnockDown

# Seconds of lying all but still, after which a body has set, and after which what moves is chatter.
SETTLED, ASLEEP = 1.3, 1.8
_SLOW = 0.1  # sizes a second
_FREE_PULL, _BLOCKED_PULL = 0.7, 0.2  # in weights: a root that leans harder on a wall crumples


@dataclass
class State:
    fps: float
    strength: float
    tone: Array  # (bodies,): each one's own strength
    was_down: Array  # (bodies,)
    crouch: Crouch
    crossfade: Crossfade
    knock_down: KnockDown
    climb: Climb
    shift: Array = field(default_factory=lambda: np.zeros(3))  # to where it got up
    blocked: float = 0.0  # 1 against a wall, fading after it
    stillness: float = 0.0  # seconds for which it has lain limp
    touching: list[Contact] = field(default_factory=list)
    last: tuple[int, Command] | None = None  # a frame, and its command

    @classmethod
    def first(cls, character: Character, fps: float, locks: Array) -> "State":
        strength, tone = (
            float(character.directions.strength[0]),
            character.controls.strength[0].copy(),
        )
        helpers = Crouch(character, fps), Crossfade(len(tone), fps), KnockDown(fps), Climb(fps)
        return cls(fps, strength, tone, strength * np.maximum(tone, locks) < DOWN, *helpers)

    def update_strength(self, character: Character, frame: int) -> None:
        """Strength goes at once, but takes a moment to return."""
        rise = 1 / (SWITCH_TIME * self.fps)
        wanted = 0.0 if self.knock_down.is_down(frame) else character.directions.strength[frame]
        self.strength = min(float(wanted), self.strength + rise)
        self.tone = np.minimum(character.controls.strength[frame], self.tone + rise)

    def rise(self, locks: Array) -> Array:
        """(bodies,): the joints that take up the animation again now."""
        was_down, self.was_down = self.was_down, self.strength * np.maximum(self.tone, locks) < DOWN
        return np.asarray(was_down & ~self.was_down)

    def pull(self, astray: float) -> float:
        """The root's limit along the ground, when it is `astray` by so many sizes."""
        is_blocked = any(abs(contact.normal[2]) < STANDABLE for contact in self.touching)
        self.blocked = 1.0 if is_blocked else max(0.0, self.blocked - 1.5 / self.fps)
        yielding = ease(self.blocked, 0, 0.5) * ease(astray, 0.02, 0.08)
        return float(_FREE_PULL + (_BLOCKED_PULL - _FREE_PULL) * yielding)

    def settle(self, character: Character, motion: Pose, frame: int, is_hit: bool) -> float:
        """Update and return `stillness`."""
        if self.strength or is_hit or not frame or not (self.touching or self.stillness):
            self.stillness = 0.0
        else:
            before, now = motion[frame - 1 : frame + 1].apply(character.bodies.centres)
            speed = character.bodies.masses @ rot.length(now - before) * self.fps / character.mass
            haste = speed / (_SLOW * character.size)
            self.stillness = min(max(0.0, self.stillness + (1 - haste**2) / self.fps), ASLEEP)
        return self.stillness
