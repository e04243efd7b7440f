"""From arguments to jobs: where each result goes, checked before any work is done."""

import glob
import os
from pathlib import Path

from ..atomic import require_own_json
from ..errors import SinewError
from ..files import EXPORTED, READ, SCENERY, WITH_CLIPS, WRITTEN, notes_path
from .jobs import BakeJob, require_not_input, same_file
from .options import Options, flag

_LAST_FRAME = 1_048_574  # Blender's
_NEEDS = {"hit_bone": "hit"} | dict.fromkeys(("seed", "compass", "mark"), "variations")


def plan(options: Options) -> list[BakeJob]:
    planners = {"bake": _bakes, "reactions": _reactions, "takes": _takes, "demo": _demo}
    first, last = options.get("frames") or (0, 0)
    if not -_LAST_FRAME <= first <= last <= _LAST_FRAME:
        raise SinewError(f"--frames {first} {last} must run forward, and end by {_LAST_FRAME}")
    jobs = planners[options["command"]](options)
    if sheet := options.get("sheet"):
        _check_sheet(sheet, jobs)
    if options["report"]:
        _check_report(Path(options["report"]), options, jobs)
    return jobs


def _check_report(report: Path, options: Options, jobs: list[BakeJob]) -> None:
    named = [options.get("preset"), *options.get("collider", ()), options.get("render")]
    named += [options.get("sheet"), *(path for job in jobs for path in (job.source, job.output))]
    if options["command"] == "reactions":
        named.append(str(notes_path(Path(jobs[0].output))))
    if any(same_file(report, Path(path)) for path in named if path):
        raise SinewError(f'The report would overwrite "{report}". Name another file')
    if report.suffix.lower() in (*READ, *SCENERY, ".png", ".mp4"):
        raise SinewError(f'The report is JSON, and cannot be written to "{report}". Name a .json')
    require_own_json(report, "shots")


def _demo(options: Options) -> list[BakeJob]:
    output = options["output"] or f"{options['name']}.blend"
    if Path(output).suffix.lower() != ".blend":
        raise SinewError(f'A demo is saved as a .blend, and "{output}" is not one')
    if options["render"] == "":
        options["render"] = str(Path(output).with_suffix(".mp4"))
    if options["render"] and Path(options["render"]).suffix.lower() != ".mp4":
        raise SinewError(f'The video is an .mp4, and "{options["render"]}" is not one')
    return [BakeJob(options["name"], output, options)]


def _reactions(options: Options) -> list[BakeJob]:
    source = Path(options["input"])
    output = Path(options["output"] or source.with_name(f"{source.stem}.set.glb"))
    if output.suffix.lower() not in WITH_CLIPS:
        raise SinewError(f'Cannot write "{output}". Use one of: {", ".join(WITH_CLIPS)}')
    if same_file(output, source):
        raise SinewError(f'"{output}" is the input. Choose another output')
    return [BakeJob(str(source), str(output), options)]


def _takes(options: Options) -> list[BakeJob]:
    source, output = options["input"], options["output"] or ""
    if Path(source).suffix.lower() != ".blend":
        raise SinewError(f'Takes are kept in a .blend, and "{source}" is not one')
    if output and Path(output).suffix.lower() not in EXPORTED:
        raise SinewError(f'Cannot write "{output}". Use one of: {", ".join(EXPORTED)}')
    _check_clip_options(Path(output), options)
    return [BakeJob(source, output, options)]


def _check_sheet(sheet: str, jobs: list[BakeJob]) -> None:
    if Path(sheet).suffix.lower() not in (".png", ".mp4"):
        raise SinewError(f'The sheet is a .png or an .mp4, and "{sheet}" is neither')
    if len(jobs) > 1 and "{name}" not in sheet:
        raise SinewError(f'Each file would be pictured in "{sheet}". Put {{name}} in it')


def _check_clip_options(output: Path, options: Options) -> None:
    if (options["root_motion"] or options["trim"]) and output.suffix.lower() not in EXPORTED:
        raise SinewError(f"--root-motion and --trim need an output of: {', '.join(EXPORTED)}")


def _check_take_options(output: Path, options: Options) -> None:
    _check_clip_options(output, options)
    for option, needed in _NEEDS.items():
        if options.get(option) and not options.get(needed):
            raise SinewError(f"{flag(option)} does nothing by itself. Add {flag(needed)}")
    if options["one_file"] and (output.suffix.lower() == ".bvh" or "{action}" in str(output)):
        raise SinewError(f'"{output}" holds one clip. Name a .glb, .fbx or .blend for --one-file')
    if options["apply"] and (options["one_file"] or options["sheet"]):
        raise SinewError("--apply keys one result. Leave out --one-file and --sheet")


def _bakes(options: Options) -> list[BakeJob]:
    if options["tolerance"] and not options["apply"]:
        raise SinewError("--tolerance thins out applied keys. Add --apply")
    if options["shared_frames"] and not options["tolerance"]:
        raise SinewError("--shared-frames places thinned keys. Add --tolerance")
    if options["override_constraints"] and not options["apply"]:
        raise SinewError("--override-constraints changes applied keys. Add --apply")
    # Windows' shells leave wildcards to the program.
    found = (
        [text] if os.path.exists(text) else sorted(glob.glob(text)) or [text]
        for text in options["inputs"]
    )
    options["inputs"] = list(dict.fromkeys(path for paths in found for path in paths))
    jobs: dict[Path, BakeJob] = {}
    for source in options["inputs"]:
        output = _output(Path(source), options)
        if options["apply"] and output.suffix.lower() != ".blend":
            raise SinewError(f'--apply needs a .blend to write to, and "{output}" is not one')
        _check_take_options(output, options)
        if options["one_file"] or not (options["all_actions"] or options["variations"]):
            require_not_input(output, protected(source, options))
        if other := jobs.get(output.resolve()):
            raise SinewError(
                f'"{other.source}" and "{source}" would both be written to "{output}".'
                " Give -o a folder, or bake them apart"
            )
        jobs[output.resolve()] = BakeJob(source, str(output), options)
    return list(jobs.values())


def protected(source: str, options: Options) -> list[str]:
    """The files that the result for `source` must not replace."""
    spared = source if options["overwrite_input"] else None
    return [path for path in (*options["inputs"], *options["collider"]) if path != spared]


def _output(source: Path, options: Options) -> Path:
    own = source.suffix.lower()
    suffix = f".{options['format']}" if options["format"] else own if own in WRITTEN else ".glb"
    asked = options["output"]
    if not asked:
        mark = "" if options["overwrite_input"] else ".baked"
        return source.parent / f"{source.stem}{mark}{suffix}"
    output = Path(asked.replace("{name}", source.stem))
    if output.suffix.lower() in WRITTEN and not asked.endswith(("/", os.sep)):
        if options["format"] and output.suffix.lower() != suffix:
            raise SinewError(f'"{asked}" is not a {suffix} file. Leave out --format')
        return output
    if output.suffix and not output.is_dir() and not asked.endswith(("/", os.sep)):
        raise SinewError(f'Cannot write "{asked}". Use a folder, or one of: {", ".join(WRITTEN)}')
    return output / f"{source.stem}{suffix}"
