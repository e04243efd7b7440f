"""Settings as plain values. The fields come from the groups' RNA, so new ones need no code here."""

import json
import math
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, cast

import numpy as np
from bpy.types import (
    EnumProperty,
    FloatProperty,
    IntProperty,
    Property,
    PropertyGroup,
)
from numpy.typing import ArrayLike

from ..errors import SinewError

Values = dict[str, Any]  # as JSON has them
Group = PropertyGroup | type[PropertyGroup]

# What an object is and how it is shown, as opposed to how it behaves.
_NOT_SETUP = {"version", "view", "is_character", "is_collider", "is_prop"}


def fields(group: Group) -> dict[str, Property]:
    """The RNA properties of a settings group, or of its class, that make up a set-up."""
    return {
        field.identifier: field
        for field in group.bl_rna.properties
        if field.type in ("BOOLEAN", "INT", "FLOAT", "ENUM")
        and not field.is_readonly
        and field.identifier not in _NOT_SETUP
    }


def read(settings: PropertyGroup) -> Values:
    return {key: _plain(getattr(settings, key)) for key in fields(settings)}


def write(settings: PropertyGroup, values: Values) -> None:
    for key, value in values.items():
        if _differs(_plain(getattr(settings, key)), value):
            setattr(settings, key, value)


def automatic(settings: PropertyGroup) -> Values:
    """The values that `settings` would have if the user had changed nothing since Set Up."""
    fitted = json.loads(getattr(settings, "fitted", "") or "{}")
    return {key: fitted.get(key, _default(field)) for key, field in fields(settings).items()}


def edits(settings: PropertyGroup) -> Values:
    untouched = automatic(settings)
    return {key: value for key, value in read(settings).items() if _differs(value, untouched[key])}


def to_file(group: Group, values: Values) -> Values:
    """`values` as people write them: angles in degrees, and no digits beyond what is stored."""
    known = fields(group)
    written = dict(values)
    for key, value in values.items():
        if known[key].type == "FLOAT":
            shown = np.degrees(value) if _is_angle(known[key]) else value
            written[key] = np.vectorize(lambda number: float(f"{number:.7g}"))(shown).tolist()
    return written


def from_file(group: Group, written: object, where: str) -> Values:
    """The reverse of `to_file`. A wrong value is refused with its key, after `where`."""
    if not isinstance(written, dict):
        raise SinewError(f"{where} must be settings between {{ and }}, not {_quoted(written)}")
    known, values = fields(group), {}
    for key, value in written.items():
        if key not in known:
            raise SinewError(f'{where}: "{key}" is not a setting. {suggest(key, list(known))}')
        if need := _unmet_need(known[key], value):
            raise SinewError(f'{where}: "{key}" must be {need}, not {_quoted(value)}')
        values[key] = np.radians(value).tolist() if _is_angle(known[key]) else value
    return values


def suggest(wrong: str, valid: list[str]) -> str:
    close = get_close_matches(wrong.lower(), valid, 1)
    return f'Did you mean "{close[0]}"?' if close else f"Use one of: {', '.join(valid)}"


def _unmet_need(field: Property, value: object) -> str:
    if isinstance(field, EnumProperty):
        names = [item.identifier for item in field.enum_items]
        return "" if value in names else f"one of {', '.join(names)}"
    if not isinstance(field, FloatProperty | IntProperty):
        return "" if isinstance(value, bool) else "true or false"
    if field.is_array and not (isinstance(value, list) and len(value) == field.array_length):
        return f"a list of {field.array_length} numbers"
    unit = math.degrees(1) if _is_angle(field) else 1
    low, high = (float(f"{limit * unit:.7g}") for limit in (field.hard_min, field.hard_max))
    for number in value if field.is_array and isinstance(value, list) else [value]:
        if field.type == "INT" and type(number) is not int:
            return "a whole number"
        if (
            isinstance(number, bool)
            or not isinstance(number, int | float)
            or not abs(number) < 1e30
        ):
            return "a number"
        if not low <= number <= high:
            return f"from {low:g} to {high:g}" if high < 1e9 else f"at least {low:g}"
    return ""


def _is_angle(field: Property) -> bool:
    return bool(field.unit == "ROTATION")


def _default(field: Property) -> object:
    return _plain(
        getattr(field, "default_array" if getattr(field, "is_array", False) else "default")
    )


def _plain(value: object) -> ArrayLike:
    return (
        value if isinstance(value, bool | int | float | str) else list(cast(Iterable[float], value))
    )


def _differs(first: ArrayLike, second: ArrayLike) -> bool:
    if isinstance(first, str):
        return bool(first != second)
    return not np.allclose(first, second, rtol=1e-6, atol=1e-7)


def _quoted(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:40]}..."
