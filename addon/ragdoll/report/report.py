"""What a bake found, in terms of the user's objects, bones and frames."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Finding:
    """Something that happened. `value` is in metres; a place that does not apply is empty."""

    text: str
    object: str = ""
    bone: str = ""
    frame: int | None = None
    value: float = 0.0


@dataclass(frozen=True)
class Report:
    departure: Finding | None = None  # the largest, from the animation
    penetration: Finding | None = None  # the deepest, into a collider or another character
    first_contact: Finding | None = None
    warnings: tuple[Finding, ...] = ()
    notes: tuple[Finding, ...] = ()  # results that are no cause for worry
    seconds: dict[str, float] = field(default_factory=dict)  # by stage

    @property
    def findings(self) -> list[Finding]:
        measured = (self.departure, self.penetration, self.first_contact)
        return [*filter(None, measured), *self.notes, *self.warnings]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Report":
        def finding(key: str) -> Finding | None:
            return Finding(**stored[key]) if stored[key] else None

        return cls(
            finding("departure"),
            finding("penetration"),
            finding("first_contact"),
            tuple(Finding(**item) for item in stored["warnings"]),
            tuple(Finding(**item) for item in stored["notes"]),
            stored["seconds"],
        )

    def __str__(self) -> str:
        lines = [
            f"Warning: {item.text}" if item in self.warnings else item.text
            for item in self.findings
        ]
        stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in self.seconds.items())
        return "\n".join([*lines, f"Baked in {sum(self.seconds.values()):.2f} s ({stages})"])
