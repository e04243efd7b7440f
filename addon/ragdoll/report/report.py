"""What a bake found, in terms of the user's objects, bones and frames."""

from dataclasses import asdict, dataclass, field
from typing import Any

_SLIGHT = 0.0005  # metres: less than this is not worth telling
# What takes a character away from its animation on purpose.
_LEAVING = {"hit", "thrown", "limp", "knocked_down", "stepped", "tripped", "halted", "veered"}


@dataclass(frozen=True)
class Finding:
    """Something that happened. `value` is in metres; a place that does not apply is empty."""

    text: str
    object: str = ""
    bone: str = ""
    frame: int | None = None
    value: float = 0.0


@dataclass(frozen=True)
class Moment(Finding):
    """A step of the story. Its `caption` is its text without the names and the frame."""

    kind: str = ""
    caption: str = ""

    def finding(self) -> Finding:
        return Finding(self.text, self.object, self.bone, self.frame, self.value)


@dataclass(frozen=True)
class Report:
    departure: Finding | None = None  # the largest, from the animation
    penetration: Finding | None = None  # the deepest, into a collider or another character
    first_contact: Finding | None = None
    warnings: tuple[Finding, ...] = ()
    notes: tuple[Finding, ...] = ()  # results that are no cause for worry
    seconds: dict[str, float] = field(default_factory=dict)  # by stage
    story: tuple[Moment, ...] = ()  # in order of time

    @property
    def remarks(self) -> list[Finding]:
        """What is worth telling besides the story and the warnings."""
        told = {moment.text for moment in self.story}
        measured = (None if self._is_departure_meant() else self.departure, self.penetration)
        return [
            *(note for note in self.notes if note.text not in told),
            *(finding for finding in measured if finding and finding.value > _SLIGHT),
        ]

    @property
    def findings(self) -> list[Finding]:
        first = self.first_contact
        place = first and ("touched", first.object, first.bone, first.frame)
        others = (m for m in self.story if (m.kind, m.object, m.bone, m.frame) != place)
        timed = sorted(filter(None, (*others, first)), key=lambda finding: finding.frame or 0)
        return [*timed, *self.remarks, *self.warnings]

    def _is_departure_meant(self) -> bool:
        far = self.departure
        return far is not None and any(
            m.kind in _LEAVING and m.object == far.object and (m.frame or 0) <= (far.frame or 0)
            for m in self.story
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Report":
        measured = (stored[key] for key in ("departure", "penetration", "first_contact"))
        departure, penetration, first = (Finding(**item) if item else None for item in measured)
        warnings, notes = (tuple(Finding(**f) for f in stored[k]) for k in ("warnings", "notes"))
        story = tuple(Moment(**item) for item in stored.get("story", ()))
        return cls(departure, penetration, first, warnings, notes, stored["seconds"], story)

    def __str__(self) -> str:
        lines = [
            f"Warning: {item.text}" if item in self.warnings else item.text
            for item in self.findings
        ]
        stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in self.seconds.items())
        return "\n".join([*lines, f"Baked in {sum(self.seconds.values()):.2f} s ({stages})"])
