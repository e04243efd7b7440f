"""A worker's job for `sinew reactions`."""

import re
from functools import partial
from pathlib import Path

from bpy.types import Action, Object

from ..errors import SinewError
from ..files import notes_path
from ..files.reading import missing_textures, open_file
from ..progress import finish
from ..ragdoll.report.report import Finding, Report
from ..reactions import reaction_steps
from ..scene.typed import action_of
from . import clips, staging
from .jobs import BakeJob, ClipResult, Progress


def make_set(job: BakeJob, progress: Progress) -> ClipResult:
    options, output, warnings = job.options, Path(job.output).absolute(), list[Finding]()
    scene = open_file(Path(job.source), options["run_scripts"], warn=warnings.append)
    armature = clips.choose_armature(scene, options["armature"])
    if not armature:
        raise SinewError("it has no character. Reactions need one")
    if idle := _idle(armature, options["action"]):
        clips.play_alone(armature, idle)
    warnings += (*missing_textures(), *staging.set_up_cast(scene, armature, options))
    frames = range(options["frames"][0], options["frames"][1] + 1) if options["frames"] else ()
    how = options["in_place"], options["additive"], options["seed"]
    steps = reaction_steps(armature, output, *how, frames=frames)
    warnings += finish(steps, partial(progress, "baking reactions"))
    playing = action_of(armature)
    notes = [Finding(f'The idle is "{playing.name}"')] if playing else []
    notes.append(Finding(f"Wrote {notes_path(Path(job.output))}"))
    report = Report(notes=tuple(notes), warnings=tuple(warnings))
    return ClipResult(
        job.source, playing.name if playing else "", job.output, report=report.to_dict()
    )


def _idle(armature: Object, name: str | None) -> Action | None:
    """The one named; or else the plainest with "idle" in its name."""
    actions = clips.actions_for(armature)
    if name:
        return clips.pick(name, actions, "action")
    idles = (action for action in actions if re.search("idle", action.name, re.IGNORECASE))
    return min(idles, key=lambda action: len(action.name), default=None)
