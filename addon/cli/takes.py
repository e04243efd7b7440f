"""A worker's jobs with takes: bake one, and make one file or one picture of several."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path

import bpy
from bpy.types import Object, Scene

from .. import api, settings
from ..errors import SinewError
from ..files.footage import NamedClip
from ..files.reading import open_file
from ..files.writing import write_clips, write_file
from ..ragdoll.report.report import Finding, Report
from ..takes import stored
from ..takes.adopting import adopt_take
from ..takes.changes import Variation, require_something_to_vary, vary_shot
from ..takes.exporting import clip_of
from ..takes.varying import Target, changed
from . import clips
from .jobs import BakeJob, ClipResult, Progress
from .sheet import write_sheet


def name_of(job: BakeJob, scene: Scene, clip: str) -> str:
    """Every worker gets the same series of names, past those of the file's own takes."""
    if job.variation is None:
        return stored.numbered(clip, None)
    stem = clip if job.options["all_actions"] else job.options["take_name"]
    names = (stored.numbered(stem, number) for number in count(1))
    unused = (name for name in names if name not in settings.of(scene).takes)
    return next(islice(unused, job.variation, None))


def bake_take(
    job: BakeJob, scene: Scene, armature: Object, name: str, progress: Callable[[float], None]
) -> Report:
    options = job.options
    objects = list(scene.objects)
    mark = options["mark"] and clips.pick(options["mark"], objects, "object")
    with changed(scene):
        if job.variation is not None:
            require_something_to_vary(scene, options["compass"])
            sides = (options["variations"] or 0) * options["compass"]
            variation = Variation(options["seed"], job.variation, options["amount"], sides)
            vary_shot(scene, armature, variation)
        report = api.bake(scene, progress)
    take = stored.find(scene, api.keep_take(armature, name))
    if not mark:
        return report
    take.miss = Target(scene, armature, mark).miss()
    text = f'"{armature.name}" ends {take.miss:.2f} m from "{mark.name}"'
    return replace(report, notes=(*report.notes, Finding(text, armature.name, value=take.miss)))


def gather(job: BakeJob, progress: Progress) -> ClipResult:
    """Write the takes that other jobs stored, or else those of the job's own file."""
    options, parts = job.options, job.gathers
    scene = open_file(Path(parts[0]["file"] if parts else job.source), options["run_scripts"])
    armature, takes = clips.choose_armature(scene, options["armature"]), settings.of(scene).takes
    if not armature:
        raise SinewError("it has no character. Takes need one")
    for each in parts[1:]:
        adopt_take(scene, Path(each["file"]), each["take"])
    names = [each["take"] for each in parts] or options["take"] or takes.keys() or [""]
    names = list(dict.fromkeys(stored.find(scene, name).name for name in names))
    if parts:
        names.sort(key=lambda name: takes[name].miss)
        stored.rank(scene, names)
    actions = {each["take"]: each["action"] for each in parts if options["all_actions"]}
    notes, warnings = [Finding(f"Takes: {', '.join(names)}")], list[Finding]()
    if Path(job.output).suffix.lower() == ".blend":
        api.show_take(armature, names[0])
        write_file(Path(job.output), scene)
    elif job.output:
        reel = [_clip(scene, armature, name, actions.get(name)) for name in names]
        how = options["root_motion"], options["trim"]
        write_clips(Path(job.output), scene, armature, reel, warnings.append, *how)
    if sheet := options["sheet"]:
        path = Path(sheet.replace("{name}", Path(job.source).stem))
        write_sheet(path, scene, armature, names, partial(progress, "rendering"), warnings.append)
        notes.append(Finding(f"Rendered {path}"))
    report = Report(notes=tuple(notes), warnings=tuple(warnings))
    return ClipResult(job.source, output=job.output, report=report.to_dict())


def _clip(scene: Scene, armature: Object, name: str, action: str | None) -> NamedClip:
    """The action that a take was baked from may also move shape keys and other parts."""
    clip = clip_of(stored.find(scene, name), armature)

    def cue(rig: Object) -> None:
        assert action and clip.cue
        clips.play_alone(armature, bpy.data.actions[action])
        clip.cue(rig)

    return replace(clip, cue=cue) if action else clip
