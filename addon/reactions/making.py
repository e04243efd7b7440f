"""Make the set, and write it as one GLB or FBX with a JSON beside it."""

import json
import math
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..atomic import replacing, require_own_json, require_writable
from ..commands.bake import require_no_render
from ..errors import SinewError
from ..files import WITH_CLIPS, addons, notes_path
from ..files.character import names_kept, standing_in, take_name
from ..files.footage import Footage
from ..files.root_motion import find_root, with_root_motion
from ..files.writing import write_reel
from ..progress import finish, portion
from ..ragdoll.report.report import Finding
from ..scene import cast
from ..scene.check.problems import add_floor
from ..scene.clips import clip_span
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.read.bodies import pose_bones
from ..scene.read.reading import read_shot
from ..scene.timing import frame_range, frame_rate
from ..takes.stored import home_of
from .kinds import all_reactions
from .motion import Figure
from .notes import Entry, events_of, ragdoll_of, root_motion_of
from .trying import Found, find_takes
from .workshop import Workshop, workshop_for

_STAYS = 0.02  # heights: a clip that travels less has nothing to take out


@out_of_edit_mode()
def reactions(
    armature: Object,
    path: str | PathLike[str],
    in_place: bool = False,
    additive: bool = False,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> list[Finding]:
    """Write the idle that `armature` plays, with hits, staggers, deaths and get-ups that join it.

    They have root motion unless they are `in_place`, and the hits can be `additive`. Events and the
    ragdoll go in a JSON beside the file. Returns the warnings. The scene is not changed.
    """
    require_no_render()
    return finish(reaction_steps(armature, path, in_place, additive, seed), progress)


def reaction_steps(
    armature: Object,
    path: str | PathLike[str],
    in_place: bool,
    additive: bool,
    seed: int,
    patience: float = math.inf,
    frames: Sequence[int] = (),
) -> Generator[float, None, list[Finding]]:
    """`reactions` in slices, as `bake_steps`. `frames` are the idle's, if not its whole clip."""
    scene, source = home_of(armature), cast.source_of(armature)
    target = Path(bpy.path.abspath(str(path))).expanduser()
    pose_bones(source)
    _require_target(target)
    with workshop_for(scene, source, frames or _idle_frames(scene, source)) as workshop:
        figure = yield from portion(_stand_on_floor(workshop, source, patience), 0, 0)
        wanted = all_reactions(len(figure.ragdoll.bodies.anatomy.legs))
        found = yield from find_takes(workshop, figure, wanted, seed, patience)
        warnings = [
            Finding(f'No take of "{each.name}" was good, so it is left out. Try another Seed')
            for each in wanted
            if each.name not in found
        ]
        _write(target, workshop, figure, found, in_place, additive, warnings.append)
    return warnings


def _require_target(target: Path) -> None:
    if target.suffix.lower() not in WITH_CLIPS:
        raise SinewError(f'Cannot write "{target}". Use one of: {", ".join(WITH_CLIPS)}')
    addons.require_for(target.suffix.lower())
    require_own_json(notes_path(target), "clips")
    require_writable(target)


def _idle_frames(scene: Scene, armature: Object) -> Sequence[int]:
    """A character without a clip stands for a second."""
    if span := clip_span(scene, armature):
        return range(math.ceil(span.first - 0.01), math.floor(span.last + 0.01) + 1)
    return [frame_range(scene)[0]] * (round(frame_rate(scene)) + 1)


def _stand_on_floor(
    workshop: Workshop, source: Object, patience: float
) -> Generator[float, None, Figure]:
    workshop.scene.frame_end = workshop.scene.frame_start + 1
    reading = yield from read_shot(workshop.scene, patience)
    figure = Figure(reading.ragdolls[0], reading.scale, reading.shot.fps, workshop.idle)
    if not figure.ragdoll.bodies.anatomy.legs:
        raise SinewError(f'"{source.name}" has no legs to stagger on. Mark them under Bodies')
    x, y, _ = figure.standing.position[0] / figure.scale
    add_floor(workshop.scene).location = (x, y, figure.floor / figure.scale)
    return figure


def _write(
    target: Path,
    workshop: Workshop,
    figure: Figure,
    found: dict[str, Found],
    in_place: bool,
    additive: bool,
    warn: Callable[[Finding], None],
) -> None:
    scene, units = workshop.scene, workshop.scene.unit_settings
    units.system, units.scale_length = "METRIC", figure.scale  # a Real Height counts in the file
    takes = {"Idle": workshop.idle} | {n: each.clip.motion.footage for n, each in found.items()}
    added = [name for name in takes if additive and name.startswith("Hit")]
    with standing_in(scene, workshop.armature) as stand_in, names_kept():
        root = find_root(scene, workshop.armature, stand_in.parents)
        rooted = with_root_motion(list(takes.values()), root, figure.fps)
        least = _STAYS * figure.height / figure.scale
        reel = {
            name: _from_origin(footage, root.name, least, in_place)
            for name, footage in zip(takes, rooted, strict=True)
        }
        events = {name: events_of(found[name]) if name in found else [] for name in reel}
        clips: list[Entry] = [
            {"name": name, "seconds": round((len(footage) - 1) / figure.fps, 4)}
            | root_motion_of(footage.bones[root.name], figure.scale)
            | {"additive": name in added, "events": events[name]}
            for name, footage in reel.items()
        ]
        notes = {"fps": figure.fps, "root": root.name, "clips": clips}
        text = json.dumps(notes | {"ragdoll": ragdoll_of(figure)}, ensure_ascii=False)
        for original, copy in workshop.copies.items():
            take_name(copy, original)
        extras = {name: {"events": events[name], "additive": name in added} for name in reel}
        with replacing(notes_path(target)) as draft:
            draft.write_text(text + "\n", "utf-8")
            write_reel(target, scene, stand_in, reel, warn, root, 0, added, extras)


def _from_origin(footage: Footage, root: str, least: float, in_place: bool) -> Footage:
    """The root starts at the origin. It stays there if the clip travels less than `least`."""
    track = footage.bones[root]
    travels = np.linalg.norm(track[-1, :3, 3] - track[0, :3, 3]) > least
    moved = footage.moved(np.linalg.inv(track if in_place and travels else track[0]))
    still = np.broadcast_to(np.eye(4), track.shape)
    return moved if travels else replace(moved, bones=moved.bones | {root: still})
