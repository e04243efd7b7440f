"""The options that make one cycle last, and go somewhere."""

from pathlib import Path

from bpy.types import Object, Scene

from .. import settings
from ..errors import SinewError
from .options import Options, flag


def set_travel(scene: Scene, armature: Object, options: Options) -> None:
    """Each of --path, --travel and --repeat brings the ones after it."""
    own, name = settings.of(armature), options["path"]
    if name:
        curves = {obj.name: obj for obj in scene.objects if obj.type == "CURVE"}
        if name not in curves:
            known = ", ".join(f'"{each}"' for each in list(curves)[:20]) or "none"
            raise SinewError(f'it has no curve "{name}". Its curves: {known}')
        own.path = curves[name]
    if given := [each for each in ("path", "travel", "repeat") if options.get(each)]:
        are_blends = all(Path(each).suffix.lower() == ".blend" for each in options["inputs"])
        has_range = are_blends and not (options["action"] or options["all_actions"])
        if not (has_range or options["frames"]):
            raise SinewError(f"{flag(given[0])} needs a length. Add --frames FIRST LAST")
        own.repeat, own.travel = True, own.travel or given[0] != "repeat"
    if options["keep_timing"]:
        own.keep_timing = True
