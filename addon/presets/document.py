"""A set-up as a JSON file."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..atomic import replacing
from ..errors import SinewError
from ..settings import versions
from ..settings.bone import BoneSettings
from ..settings.object import ObjectSettings
from . import format_2
from .values import Values, from_file, suggest, to_file

FORMAT = "sinew-preset"
# Each takes a parsed file one version up, like those of settings/versions.py.
MIGRATIONS: list[Callable[[dict[str, object]], None]] = [format_2.migrate]
_KEYS = ["format", "version", "character", "bones"]


@dataclass(frozen=True)
class Preset:
    """Which bones are bodies, and what the user changed after Set Up."""

    character: Values
    bones: dict[str, Values]


def write(preset: Preset, path: Path) -> None:
    document = {
        "format": FORMAT,
        "version": versions.current(),
        "character": to_file(ObjectSettings, preset.character),
        "bones": {name: to_file(BoneSettings, values) for name, values in preset.bones.items()},
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read(path: Path) -> Preset:
    try:
        # From bytes, json finds the encoding and skips a byte-order mark.
        return _checked(json.loads(path.read_bytes(), object_pairs_hook=_without_repeats))
    except OSError as error:
        reason = f"{error.strerror}. Check the path"
    except json.JSONDecodeError as error:
        reason = f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg})"
    except (ValueError, RecursionError):
        reason = "it is not JSON text. Save it as UTF-8"
    except SinewError as error:
        reason = str(error)
    raise SinewError(f'Cannot load the preset "{path}": {reason}')


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise SinewError(f'"{key}" is given {count} times. Keep one')
    return dict(pairs)


def _checked(document: object) -> Preset:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise SinewError(f'"format" must be "{FORMAT}". Choose a file made by Save Preset')
    version = document.get("version")
    if isinstance(version, float) and version.is_integer():  # as some programs write every number
        version = int(version)
    if type(version) is not int or version < 1:
        raise SinewError('"version" must be a whole number, from 1 up')
    if version > versions.current():
        raise SinewError(
            f'"version" is {version}, and this Sinew reads up to {versions.current()}. Update Sinew'
        )
    for migrate in MIGRATIONS[version - 1 :]:
        migrate(document)
    for key in document:
        if key not in _KEYS:
            raise SinewError(f'"{key}" is not part of a preset. {suggest(key, _KEYS)}')
    bones = document.get("bones", {})
    if not isinstance(bones, dict):
        raise SinewError('"bones" must be bone names and their settings between { and }')
    return Preset(
        from_file(ObjectSettings, document.get("character", {}), '"character"'),
        {name: from_file(BoneSettings, bone, f'bone "{name}"') for name, bone in bones.items()},
    )
