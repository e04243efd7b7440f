"""From a preset of format 1 to one of format 2. Each change is one function in `CHARACTER`."""

from collections.abc import Callable

Written = dict[str, object]  # settings as the file has them, not yet checked


def _drop_soft_limits(character: Written) -> None:
    """They are always on."""
    character.pop("soft_limits", None)


def _keep_its_timing(character: Written) -> None:
    character.setdefault("keep_timing", True)


CHARACTER: list[Callable[[Written], None]] = [
    _keep_its_timing,
    _drop_soft_limits,
]


def migrate(document: Written) -> None:
    character = document.setdefault("character", {})
    if isinstance(character, dict):  # anything else is refused when the file is checked
        for change in CHARACTER:
            change(character)
