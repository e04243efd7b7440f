"""Keys the clip of a character that repeats or travels, for Show: Animated."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.planning.retiming import lag_behind
from ...ragdoll.report.outcome import CharacterResult
from ..clips import is_extended
from ..evaluate.recording import Recording
from .clip_rig import CLIP
from .physics_rig import build_rig
from .rekeying import keyed_rig


def with_clip(
    scene: Scene,
    source: Object,
    ragdoll: Ragdoll,
    outcome: CharacterResult,
    recording: Recording,
    played: Recording,
    scale: float,
) -> Generator[float, None, Object]:
    """As `build_rig`, and with a second rig for its clip if `source` needs one."""
    rig = yield from keyed_rig(scene, source, ragdoll, outcome, recording, played, scale)
    if is_extended(source):
        character, done = outcome.character, outcome.performance
        lag = lag_behind(character, 0 * done.lag)
        untouched = replace(done, motion=character.motion, follow=np.ones(len(lag)), lag=lag)
        untouched = replace(untouched, effort=0 * done.effort, contacts=(), events=())
        outcome = CharacterResult(character, untouched, character.motion, outcome.frames)
        clip = yield from build_rig(scene, source, ragdoll, outcome, recording, played, scale)
        clip.name, rig[CLIP] = f"{source.name} Travelling", clip
    return rig
