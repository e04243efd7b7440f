"""A worker's jobs with takes: bake one, and make one file or one picture of several."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path

from bpy.types import Object, Scene

from .. import api, settings
from ..errors import SinewError
from ..files import EXPORTED
from ..files.footage import Footage, film_result
from ..files.reading import open_file
from ..files.writing import write_clips, write_file
from ..progress import finish
from ..ragdoll.report.report import Finding, Report
from ..scene.timing import frame_range
from ..takes import stored
from ..takes.adopting import adopt_take
from ..takes.changes import Variation
from ..takes.exporting import clip_of
from ..takes.varying import Target, prepare, varied
from . import clips, overwriting
from .jobs import BakeJob, ClipResult, Progress
from .options import Options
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
    with ExitStack() as undo:
        if job.variation is not None:
            finish(prepare(scene, options["amount"], options["compass"], math.inf, undo))
            sides = (options["variations"] or 0) * options["compass"]
            variation = Variation(options["seed"], job.variation, options["amount"], sides)
            undo.enter_context(varied(scene, armature, variation))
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
    is_exported = Path(job.output).suffix.lower() in EXPORTED
    filmed = {each["take"]: _film(each["file"], options) for each in parts if is_exported}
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
    notes, warnings = [Finding(f"Takes: {', '.join(names)}")], list[Finding]()
    if Path(job.output).suffix.lower() == ".blend":
        api.show_take(armature, names[0])
        write_file(Path(job.output), scene)
    elif job.output:
        reel = [clip_of(stored.find(scene, name), armature) for name in names]
        reel = [replace(clip, footage=filmed.get(clip.name)) for clip in reel]
        if overwriting.replaces_clips(job.source, Path(job.output)):
            reel = overwriting.with_other_clips(scene, armature, job.source, reel, names)
        how = options["root_motion"], options["trim"]
        write_clips(Path(job.output), scene, armature, reel, warnings.append, *how)
    if sheet := options["sheet"]:
        path = Path(sheet.replace("{name}", Path(job.source).stem))
        write_sheet(path, scene, armature, names, partial(progress, "rendering"), warnings.append)
        notes.append(Finding(f"Rendered {path}"))
    report = Report(notes=tuple(notes), warnings=tuple(warnings))
    return ClipResult(job.source, output=job.output, report=report.to_dict())


def _film(file: str, options: Options) -> Footage:
    """In its own file, since its action may also move shape keys and other parts."""
    scene = open_file(Path(file), options["run_scripts"])
    armature = clips.choose_armature(scene, options["armature"])
    assert armature
    return film_result(scene, armature, frame_range(scene))
