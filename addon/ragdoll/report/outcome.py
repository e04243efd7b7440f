"""One character's result, and findings about it in the user's names and frames."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Character
from ..model.take import Contact, Performance
from .report import Finding


@dataclass(frozen=True)
class CharacterResult:
    """One character's result, with the scene's frame numbers."""

    character: Character
    performance: Performance
    motion: Pose  # as shown
    frames: range

    @cached_property
    def departures(self) -> Array:
        """(frames, bodies): metres from the animation, at the joint or the middle of the body."""
        animated, centres = self.character.motion, self.character.bodies.centres
        at_joint = rot.length(self.motion.position - animated.position)
        at_centre = rot.length(self.motion.apply(centres) - animated.apply(centres))
        return np.asarray(np.maximum(at_joint, at_centre))

    def contacts(self) -> list[Contact]:
        """The contacts on the baked frames."""
        return [contact for contact in self.performance.contacts if contact.frame >= 0]

    def penetrations(self) -> Array:
        """(frames,): metres by which the character is in anything but itself."""
        depths = np.zeros(len(self.frames))
        for contact in self.contacts():
            depths[contact.frame] = max(depths[contact.frame], contact.depth)
        return depths

    def finding(self, text: str, row: int, body: int, value: float = 0.0, **more: str) -> Finding:
        """A finding whose `text` may hold {who}, {name}, {frame}, {mm} and the keys of `more`."""
        name, bone, frame = self.character.name, self.character.bodies.names[body], self.frames[row]
        who = f'"{bone}" of "{name}"' if bone else f'"{name}"'
        text = text.format(who=who, name=name, frame=frame, mm=f"{1000 * value:.1f} mm", **more)
        return Finding(text, name, bone, frame, float(value))

    def about(self, contact: Contact, text: str) -> Finding:
        depth = max(contact.depth, 0.0)
        row = max(contact.frame, 0)
        return self.finding(text, row, contact.body, depth, other=f'"{contact.other}"')
