"""From a preset of format 1 to one of format 2. Each change is one function in `CHARACTER`."""

from collections.abc import Callable

from ..settings.format_2 import LEAST_THRESHOLD

Written = dict[str, object]  # settings as the file has them, not yet checked


def _drop_soft_limits(character: Written) -> None:
    """They are always on."""
    character.pop("soft_limits", None)


def _keep_its_timing(character: Written) -> None:
    character.setdefault("keep_timing", True)


def _keep_the_least_threshold(character: Written) -> None:
    """A Threshold of 0 let any impact floor it. Now it leaves the fall to balance."""
    threshold = character.get("knock_down_speed")
    if threshold == 0 and threshold is not False:  # false is refused when the file is checked
        character["knock_down_speed"] = LEAST_THRESHOLD


CHARACTER: list[Callable[[Written], None]] = [
    _keep_the_least_threshold,
    _keep_its_timing,
    _drop_soft_limits,
]


def migrate(document: Written) -> None:
    character = document.setdefault("character", {})
    if isinstance(character, dict):  # anything else is refused when the file is checked
        for change in CHARACTER:
            change(character)
