"""Takes as the clips of one file."""

from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path

import bpy
from bpy.types import Object

from .. import settings
from ..errors import SinewError
from ..files import EXPORTED
from ..files.footage import NamedClip
from ..files.writing import write_clips
from ..ragdoll.report.report import Finding
from ..scene import cast
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.timing import frame_range
from ..settings.takes import Take
from . import parts, stored


@out_of_edit_mode()
def export(
    armature: Object,
    path: str | PathLike[str],
    takes: str | Iterable[str] = (),
    root_motion: bool = False,
    trim: bool = False,
) -> list[Finding]:
    """Write `armature` as one GLB or FBX, with a clip for each take. Returns the warnings.

    With no `takes` named it has all of them, or if there are none, the present result.
    `root_motion` puts travel and heading on a root bone; `trim` ends each clip at rest.
    """
    scene, source = stored.home_of(armature), cast.source_of(armature)
    target = Path(bpy.path.abspath(str(path))).expanduser()
    if target.suffix.lower() not in EXPORTED:
        raise SinewError(f'Cannot write "{target}". Use one of: {", ".join(EXPORTED)}')
    if not (source.pose and stored.is_baked(source)):
        raise SinewError(f'"{source.name}" has no baked result. Bake first')
    names = [takes] if isinstance(takes, str) else list(dict.fromkeys(takes))
    own = [take.name for take in settings.of(scene).takes if source in stored.cast_of(take)]
    clips = [clip_of(stored.find(scene, name), source) for name in names or own]
    if not clips:
        playing = source.animation_data and source.animation_data.action
        clips = [NamedClip(playing.name if playing else source.name, frame_range(scene))]
    warnings: list[Finding] = []
    write_clips(target, scene, source, clips, warnings.append, root_motion, trim)
    return warnings


def clip_of(take: Take, source: Object) -> NamedClip:
    part = stored.playable(take, source).get(source)
    if part is None:
        raise SinewError(f'"{source.name}" is not in "{take.name}". Choose another take')
    return NamedClip(
        take.name, stored.frames_of(take), partial(parts.play, part), stored.times_of(take)
    )
