"""A worker's job inside Blender: open, set up, bake and write."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import addon_utils
import bpy
from bpy.types import Object, Scene

from .. import api, demos, settings
from ..atomic import require_writable
from ..demos.render import render_video, require_graphics
from ..errors import SinewError
from ..files import addons
from ..files.faults import Warn
from ..files.footage import NamedClip, film_result
from ..files.reading import missing_textures, open_file
from ..files.writing import write_clips, write_file
from ..ragdoll.report.report import Finding, Report
from ..scene.timing import frame_range
from . import clips, overwriting, reactions, staging, takes
from .jobs import BakeJob, ClipResult, Exit, Progress, for_action, require_not_input
from .options import flag
from .planning import protected

_ON_A_CHARACTER = (
    *("action", "preset", "apply", "reflexes", "hit", "knock_down", "variations", "one_file"),
    *(
        "root_motion",
        "trim",
        "sheet",
        "realism",
        "keep_height",
        "repeat",
        "travel",
        "path",
        "keep_timing",
    ),
)


def do(job: BakeJob, progress: Progress) -> Iterator[ClipResult]:
    """The result of each clip of `job`."""
    for module in set(addons.MODULES.values()):  # a worker never saves its preferences
        if not all(addon_utils.check(module)):
            addon_utils.enable(module, default_set=True)
    try:
        if job.options["command"] == "demo":
            yield _demo(job, progress)
        elif job.options["command"] == "reactions":
            yield reactions.make_set(job, progress)
        elif job.gathers or job.options["command"] == "takes":
            yield takes.gather(job, progress)
        elif job.options["all_actions"]:
            yield from _bake_each_action(job, progress)
        else:
            yield _bake(job, job.options["action"], set(), progress)
    except SinewError as error:
        yield _failure(job, "", error)


def _demo(job: BakeJob, progress: Progress) -> ClipResult:
    video = job.options["render"]
    for path in filter(None, (job.output, video)):
        require_writable(Path(path))
    if video:
        require_graphics()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    assert scene
    if job.options["solver"]:
        settings.of(scene).solver = job.options["solver"]
    progress("building and baking", 0.0)
    report = demos.build(job.source, scene)
    write_file(Path(job.output), scene)
    if video:
        first, count = scene.frame_start, scene.frame_end - scene.frame_start + 1

        def rendered(shown: Scene, *_: object) -> None:
            progress("rendering", (shown.frame_current - first + 1) / count)

        bpy.app.handlers.render_post.append(rendered)
        render_video(scene, video)
        report = replace(report, notes=(*report.notes, Finding(f"Rendered {video}")))
    return ClipResult(job.source, output=job.output, report=report.to_dict())


def _bake_each_action(job: BakeJob, progress: Progress) -> Iterator[ClipResult]:
    scene = _open(job)
    armature = clips.choose_armature(scene, job.options["armature"])
    names = [action.name for action in clips.actions_for(armature)] if armature else []
    if not names:
        raise SinewError("it has no action that moves a bone. Leave out --all-actions")
    taken: set[Path] = set()
    for name in names:
        try:
            yield _bake(job, name, taken, partial(_naming, name, progress))
        except SinewError as error:
            yield _failure(job, name, error)


def _open(job: BakeJob, warn: Warn = print) -> Scene:
    in_part = bool(job.options["frames"])
    return open_file(Path(job.source), job.options["run_scripts"], in_part, warn)


def _naming(action: str, progress: Progress, stage: str, fraction: float) -> None:
    progress(f"{stage} {action}", fraction)


def _bake(job: BakeJob, action: str | None, taken: set[Path], progress: Progress) -> ClipResult:
    """`taken` has the files that the job has written so far."""
    options, source = job.options, Path(job.source)
    warnings: list[Finding] = []
    if options["sheet"]:
        require_graphics()
    scene = _open(job, warnings.append)
    armature = clips.choose_armature(scene, options["armature"])
    if not armature and (flags := [name for name in _ON_A_CHARACTER if options.get(name)]):
        raise SinewError(f"it has no character. Leave out {flag(flags[0])}")
    if armature and overwriting.replaces_clips(job.source, Path(job.output)):
        overwriting.require_only_character(scene, armature, job.source)
    for each in bpy.data.actions if job.store else ():
        each.use_fake_user = True  # the job that gathers the takes may play any of them
    if armature and action:
        clips.play_alone(armature, clips.pick(action, clips.actions_for(armature), "action"))
    playing = armature and armature.animation_data and armature.animation_data.action
    clip = action or (playing.name if playing else source.stem)
    if playing and overwriting.replaces_clips(job.source, Path(job.output)):
        clip = clips.clip_name(playing)
    take = takes.name_of(job, scene, clip) if job.store or job.variation is not None else ""
    output = _output(job, take if job.variation is not None else clip, taken)

    own_range = armature and (action or source.suffix.lower() != ".blend")
    if frames := options["frames"] or (armature and own_range and clips.clip_range(armature)):
        _choose_frames(scene, frames[0], frames[1], keep_scene=not own_range)
    if output.suffix.lower() != ".bvh" and {source.suffix, output.suffix} != {".blend"}:
        warnings += missing_textures()
    warnings += staging.set_up(scene, armature, options)
    if armature and take:
        report = takes.bake_take(job, scene, armature, take, partial(progress, f"baking {take}"))
    else:
        report = api.bake(scene, partial(progress, "baking"))
    notes: tuple[Finding, ...] = ()
    if armature and options["apply"]:
        as_layer, tell = options["apply"] == "layer", partial(progress, "applying")
        applied = api.apply(
            armature,
            as_layer,
            options["tolerance"],
            tell,
            shared_frames=options["shared_frames"],
            override_constraints=options["override_constraints"],
        )
        notes, warnings = (applied.error,), [*warnings, *applied.unreached]
    result = ClipResult(job.source, clip, take=take)
    if job.store:
        result = replace(result, stored=str(Path(job.store, f"{secrets.token_hex(8)}.blend")))
        write_file(Path(result.stored), scene)
    if not options["one_file"]:
        _write(job, output, scene, armature, take or clip, warnings.append)
        result = replace(result, output=str(output))
    report = replace(report, notes=report.notes + notes, warnings=(*warnings, *report.warnings))
    return _judged(replace(result, report=report.to_dict()), report, options["max_penetration"])


def _output(job: BakeJob, clip: str, taken: set[Path]) -> Path:
    options, output = job.options, Path(job.output)
    has_many = options["all_actions"] or options["variations"]
    if "{action}" in job.output or (has_many and not options["one_file"]):
        output = for_action(job.output, clip, taken)
        taken.add(output)
    require_not_input(output, protected(job.source, options))
    require_writable(output)
    return output


def _write(
    job: BakeJob, path: Path, scene: Scene, armature: Object | None, clip: str, warn: Warn
) -> None:
    if not armature or path.suffix.lower() == ".blend":
        write_file(path, scene, armature, clip, warn)
        return
    frames, options = frame_range(scene), job.options
    reel = [NamedClip(clip, frames, footage=film_result(scene, armature, frames))]
    if overwriting.replaces_clips(job.source, path):
        reel = overwriting.with_other_clips(scene, armature, job.source, reel, [clip])
    write_clips(path, scene, armature, reel, warn, options["root_motion"], options["trim"])


def _choose_frames(scene: Scene, first: int, last: int, keep_scene: bool) -> None:
    own = settings.of(scene)
    if keep_scene or first < 0:  # a scene's range cannot start below 0
        own.frames, own.frame_start, own.frame_end = "CUSTOM", first, last
    else:
        own.frames = "SCENE"
    if not keep_scene:
        scene.frame_start, scene.frame_end = max(first, 0), max(last, 0)


def _judged(result: ClipResult, report: Report, limit: float | None) -> ClipResult:
    deepest = report.penetration
    if limit is None or not deepest or 1000 * deepest.value <= limit:
        return result
    error = f'"{result.output or result.take}" is over the limit of {limit:g} mm. {deepest.text}'
    return replace(result, error=error, status=Exit.TOO_DEEP)


def _failure(job: BakeJob, action: str, error: SinewError) -> ClipResult:
    message = str(error)
    if not message.startswith(("Cannot ", "There is no file", f'"{Path(job.source)}"')):
        clip = f'"{action}" of ' if action else ""
        verb = "use the takes of" if job.gathers or job.options["command"] == "takes" else "bake"
        message = f'Cannot {verb} {clip}"{job.source}": {message}'
    return ClipResult(job.source, action, error=message, status=Exit.FAILED)
