"""A seam is a tendon with a spring, which MuJoCo works out by itself."""

from typing import Any

from ...ragdoll.model.cloth import SEAM_DAMPING, Seams


def add_seams(spec: Any, parts: list[Any], seams: Seams) -> None:
    """`parts` are the character's bodies."""
    for row, stiffness in enumerate(seams.stiffness(spec.option.timestep)):
        tendon = spec.add_tendon(
            stiffness=stiffness,
            damping=stiffness * SEAM_DAMPING,
            springlength=[0, seams.slack[row]],
        )
        for body, point in zip(seams.bodies[row], seams.points[row], strict=True):
            site = parts[body].add_site(name=f"{parts[body].name} seam {row}", pos=point)
            tendon.wrap_site(site.name)
