"""Reads the empties that are blasts."""

import numpy as np
from bpy.types import Object, Scene

from ... import settings
from ...ragdoll.model.blast import Blast
from .. import cast
from ..evaluate.recording import Recording
from .skeleton import require_usable


def blasts_in(scene: Scene) -> list[Object]:
    return cast.included(scene, lambda obj: settings.of(obj).blast.is_blast)


def read_blasts(empties: list[Object], recording: Recording, scale: float) -> tuple[Blast, ...]:
    """The blasts that go off on the baked frames. `scale` is metres a scene unit."""
    due = (obj for obj in empties if settings.of(obj).blast.frame in recording.frames[:-1])
    return tuple(_read_blast(empty, recording, scale) for empty in due)


def _read_blast(empty: Object, recording: Recording, scale: float) -> Blast:
    own = settings.of(empty).blast
    require_usable(recording.matrices[empty][:, None], recording, [f'"{empty.name}"'])
    row = recording.frames.index(own.frame)
    matrix = scale * recording.matrices[empty][row]
    radius = own.radius * float(np.linalg.norm(matrix[:3, :3], axis=0).max())
    return Blast(
        row, empty.name, matrix[:3, 3], own.speed, radius, own.lift, own.spin, own.knocks_down
    )
