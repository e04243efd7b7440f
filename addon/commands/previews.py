"""With Live, the frames after an edit play while the later ones are still being simulated.

The simulation pauses after a while, and what it has is keyed. Each run resumes the one before.
"""

from collections.abc import Callable, Generator
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ..progress import portion
from ..ragdoll.model.excerpts import character_at
from ..ragdoll.model.shot import Shot
from ..ragdoll.model.take import Run
from ..ragdoll.report.outcome import CharacterResult
from ..ragdoll.run.frames import PAUSED
from ..scene import cast
from ..scene.interrupts import undone_on_failure
from ..scene.read.reading import Reading
from ..scene.typed import action_of, bones_of
from ..scene.waves import in_waves
from ..scene.write.motion import has_layers, is_edited
from ..scene.write.physics_rig import RigInputs, build_rig
from ..scene.write.preview import show_preview

_FIRST = 1.0  # seconds of the shot that are simulated before any is shown
_GROWTH = 3  # each preview covers so many times the last, so that few are keyed


def previews(
    scene: Scene, reading: Reading, frames: range, run: Callable[[Shot], Run]
) -> Generator[float, None, None]:
    """Show the result as it is simulated, and yield the share shown.

    The caller ends the previews.
    """
    rigs = {s: rig for s in reading.sources if (rig := cast.physics_rig(s)) and _can_show(s, rig)}
    # A loop, and what a result carries, are simulated from the whole of that result.
    is_whole = any(c.loop for c in reading.shot.characters) or any(
        reading.carriage.carriers[source] for source in reading.sources
    )
    seconds, shown = _FIRST, 0.0
    while rigs and not is_whole:
        brief = replace(reading, shot=replace(reading.shot, pauses_after=seconds))
        _, outcomes = yield from portion(in_waves(scene, brief, frames, run), shown, shown)
        ends = {s: _end_of(o) for s, o in zip(reading.sources, outcomes, strict=True)}
        rigs = {source: rig for source, rig in rigs.items() if ends[source] < len(frames)}
        for source, rig in rigs.items():
            work = _draft(scene, reading, source, outcomes[reading.sources.index(source)])
            show_preview(rig, (yield from portion(undone_on_failure(work), shown, shown)))
        yield (shown := min(ends.values()) / len(frames))
        seconds *= _GROWTH
        if seconds * reading.shot.fps > (1 - shown) * len(frames):
            return


def _can_show(source: Object, rig: Object) -> bool:
    is_plain = action_of(rig) and not (rig.library or has_layers(rig) or is_edited(rig))
    return bool(
        is_plain and (not rig.pose or set(rig.pose.bones.keys()) == set(bones_of(source).keys()))
    )


def _end_of(outcome: CharacterResult) -> int:
    """How many frames of `outcome` have been simulated."""
    pauses = (event.frame + 1 for event in outcome.performance.events if event.kind == PAUSED)
    return max(min(pauses, default=len(outcome.frames)), 2)


def _draft(
    scene: Scene, reading: Reading, source: Object, outcome: CharacterResult
) -> Generator[float, None, Object]:
    """A physics rig with the frames that are done."""
    count, ragdoll = _end_of(outcome), reading.ragdolls[reading.sources.index(source)]
    rows, recording = slice(count), reading.recording.of(source, count)
    outcome = CharacterResult(
        character_at(outcome.character, np.arange(count), [0]),
        outcome.performance.excerpt(0, count),
        outcome.motion[rows],
        outcome.frames[rows],
    )
    skeleton = replace(ragdoll.skeleton, matrices=ragdoll.skeleton.matrices[rows])
    ragdoll = replace(ragdoll, skeleton=skeleton, motion=ragdoll.motion[rows])
    inputs = RigInputs(scene, source, ragdoll, outcome, recording, recording, reading.scale)
    return build_rig(inputs)
