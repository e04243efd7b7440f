"""Keys the clip of a character that repeats or travels, for Show: Animated."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...ragdoll.planning.retiming import lag_behind
from ...ragdoll.report.outcome import CharacterResult
from ..clips import is_extended
from .clip_rig import CLIP
from .physics_rig import RigInputs, build_rig
from .rekeying import keyed_rig


def with_clip(inputs: RigInputs) -> Generator[float, None, Object]:
    """As `keyed_rig`, and with a second rig for its clip if the source needs one."""
    rig = yield from keyed_rig(inputs)
    if is_extended(inputs.source):
        clip = yield from build_rig(replace(inputs, outcome=_untouched(inputs.outcome)))
        clip.name, rig[CLIP] = f"{inputs.source.name} Travelling", clip
    return rig


def _untouched(outcome: CharacterResult) -> CharacterResult:
    """The result that the character would have if it only played its clip."""
    character, done = outcome.character, outcome.performance
    lag = lag_behind(character, 0 * done.lag)
    done = replace(done, motion=character.motion, follow=np.ones(len(lag)), lag=lag)
    done = replace(done, effort=0 * done.effort, contacts=(), events=())
    return CharacterResult(character, done, character.motion, outcome.frames)
