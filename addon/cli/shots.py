"""A worker's job inside Blender: open, dress, bake and write."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from .. import api, demos, presets, settings
from ..atomic import require_writable
from ..demos.render import render_video, require_graphics
from ..errors import SinewError
from ..files.faults import Warn
from ..files.reading import blocked_drivers, missing_textures, open_file
from ..files.writing import write_file
from ..ragdoll.report.report import Finding, Report
from . import clips, scenery
from .jobs import BakeJob, ClipResult, Exit, for_action, require_not_input
from .planning import protected

Progress = Callable[[str, float], None]


def do(job: BakeJob, progress: Progress) -> Iterator[ClipResult]:
    """The result of each clip of `job`."""
    try:
        if job.options["command"] == "demo":
            yield _demo(job, progress)
        elif job.options["all_actions"]:
            yield from _bake_each_action(job, progress)
        else:
            yield _bake(job, job.options["action"], None, progress)
    except SinewError as error:
        yield _failure(job, "", error)


def _demo(job: BakeJob, progress: Progress) -> ClipResult:
    video = job.options["render"]
    for path in filter(None, (job.output, video)):
        require_writable(Path(path))
    if video:
        require_graphics()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    if job.options["solver"]:
        settings.of(scene).solver = job.options["solver"]
    progress("building and baking", 0.0)
    report = demos.build(job.source, scene)
    write_file(Path(job.output), scene)
    if video:
        first, count = scene.frame_start, scene.frame_end - scene.frame_start + 1

        def rendered(shown: Any, *_: Any) -> None:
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
        output = for_action(job.output, name, taken)
        taken.add(output)
        try:
            yield _bake(job, name, output, partial(_naming, name, progress))
        except SinewError as error:
            yield _failure(job, name, error)


def _open(job: BakeJob, warn: Warn = print) -> Any:
    in_part = bool(job.options["frames"])
    return open_file(Path(job.source), job.options["run_scripts"], in_part, warn)


def _naming(action: str, progress: Progress, stage: str, fraction: float) -> None:
    progress(f"{stage} {action}", fraction)


def _bake(job: BakeJob, action: str | None, output: Path | None, progress: Progress) -> ClipResult:
    options, source = job.options, Path(job.source)
    warnings: list[Finding] = []
    scene = _open(job, warnings.append)
    armature = clips.choose_armature(scene, options["armature"])
    if not armature and (action or options["preset"] or options["apply"]):
        raise SinewError("it has no character. Leave out --action, --preset and --apply")
    if action:
        clips.play_alone(armature, clips.pick(action, clips.actions_for(armature), "action"))
    playing = armature and armature.animation_data and armature.animation_data.action
    clip = action or (playing.name if playing else source.stem)
    if not output:
        output = (
            for_action(job.output, clip, set()) if "{action}" in job.output else Path(job.output)
        )
    require_not_input(output, protected(job.source, options))
    require_writable(output)

    own_range = armature and (action or source.suffix.lower() != ".blend")
    if frames := options["frames"] or (own_range and clips.clip_range(armature)):
        keep_scene = not own_range and output.suffix.lower() == ".blend"
        _choose_frames(scene, frames[0], frames[1], keep_scene)
    if output.suffix.lower() != ".bvh" and {source.suffix, output.suffix} != {".blend"}:
        warnings += missing_textures()
    warnings += _dress(scene, armature, options)
    report = api.bake(scene, partial(progress, "baking"))
    notes: tuple[Finding, ...] = ()
    if options["apply"]:
        as_layer, tell = options["apply"] == "layer", partial(progress, "applying")
        applied = api.apply(armature, as_layer, options["tolerance"], tell)
        notes, warnings = (applied.error,), [*warnings, *applied.unreached]
    write_file(output, scene, armature, clip, warnings.append)
    report = replace(report, notes=report.notes + notes, warnings=(*warnings, *report.warnings))
    result = ClipResult(job.source, clip, str(output), report=report.to_dict())
    return _judged(result, report, options["max_penetration"])


def _choose_frames(scene: Any, first: int, last: int, keep_scene: bool) -> None:
    own = settings.of(scene)
    if keep_scene or first < 0:  # a scene's range cannot start below 0
        own.frames, own.frame_start, own.frame_end = "CUSTOM", first, last
    else:
        own.frames = "SCENE"
    if not keep_scene:
        scene.frame_start, scene.frame_end = max(first, 0), max(last, 0)


def _dress(scene: Any, armature: Any, options: dict[str, Any]) -> list[Finding]:
    """Set the scene up as the options ask. Returns the warnings."""
    scene.frame_set(scene.frame_current)
    warnings = []
    if blocked := not options["run_scripts"] and blocked_drivers():
        owner, path = blocked[0]
        text = f'The driver of {path} on "{owner}" needs Python, which was not run'
        more = f" ({len(blocked) - 1} more like it)" if len(blocked) > 1 else ""
        warnings.append(Finding(f"{text}{more}. If you trust the file, pass --run-scripts", owner))
    if options["solver"]:
        settings.of(scene).solver = options["solver"]
    if armature and not settings.of(armature).is_character:
        api.setup(armature)
    if options["preset"] and (unmatched := presets.load_preset(armature, options["preset"])):
        text = f'"{armature.name}" lacks these bones of the preset: {", ".join(unmatched)}'
        warnings.append(Finding(text, armature.name))
    if armature and options["real_height"] is not None:
        settings.of(armature).real_height = options["real_height"]
    if options["time_scale"] is not None:
        settings.of(scene).time_scale = options["time_scale"]
    for *place, frame in options["blast"]:
        api.add_blast(place, frame, scene=scene)
    if armature and options["physics"]:
        api.physics_between(armature, *options["physics"])
    for name in options["collider"]:
        scenery.add_collider(scene, name)
    if options["floor"] is not None:
        scenery.add_floor(scene, options["floor"], armature)
    return warnings


def _judged(result: ClipResult, report: Report, limit: float | None) -> ClipResult:
    deepest = report.penetration
    if limit is None or not deepest or 1000 * deepest.value <= limit:
        return result
    error = f'"{result.output}" is over the limit of {limit:g} mm. {deepest.text}'
    return replace(result, error=error, status=Exit.TOO_DEEP)


def _failure(job: BakeJob, action: str, error: SinewError) -> ClipResult:
    message = str(error)
    if not message.startswith(("Cannot ", "There is no file", f'"{Path(job.source)}"')):
        clip = f'"{action}" of ' if action else ""
        message = f'Cannot bake {clip}"{job.source}": {message}'
    return ClipResult(job.source, action, error=message, status=Exit.FAILED)
