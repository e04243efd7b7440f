"""The interface in the user's language. Each JSON file here is named after a Blender locale.

Errors and findings are made, and stored, in English. `retell` knows them again by their wording:
in a catalog they stand with `{}` for each value, and in the translation with `{0}`, `{1}`, ...
"""

import json
import re
from functools import cache
from pathlib import Path

import bpy

# In the default context Blender's own words win, and there a "Character" is a letter.
CONTEXT = "Sinew"
FIELD = re.compile(r"\{(\w*)(?::[^{}]*)?\}")


def say(template: str, **values: object) -> str:
    """Translate, then fill in: the user's own names are never translated."""
    return _translated(template).format(**values)


def retell(message: str) -> str:
    """Translate a finished English message. What is in quotes is a name, and stays."""
    if (translation := _translated(message)) != message:
        return translation
    for template, pattern in _patterns():
        if (match := pattern.fullmatch(message)) and _translated(template) != template:
            return _fill(template, match.groups())
    return message


def catalogs() -> dict[str, dict[str, str]]:
    paths = Path(__file__).parent.glob("*.json")
    return {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in paths}


def register() -> None:
    contexts = ("*", CONTEXT)  # Blender looks tooltips up in the default one
    tables = {
        locale: {(context, key): text for key, text in catalog.items() for context in contexts}
        for locale, catalog in catalogs().items()
    }
    bpy.app.translations.register(__name__, tables)


def unregister() -> None:
    bpy.app.translations.unregister(__name__)


def _translated(text: str) -> str:
    return str(bpy.app.translations.pgettext_iface(text, CONTEXT))


def _fill(template: str, values: tuple[str, ...]) -> str:
    told = {}
    for place, (field, value) in enumerate(zip(FIELD.finditer(template), values, strict=True)):
        is_name = template[: field.start()].endswith('"')
        told[field[1] or str(place)] = value if is_name else retell(value)
    return FIELD.sub(lambda field: told[field[1]], _translated(template))


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """The wordiest first, since a short one may also fit a message that it is part of."""
    templates = {key for catalog in catalogs().values() for key in catalog if FIELD.search(key)}
    words = {template: FIELD.split(template)[::2] for template in sorted(templates)}
    return [
        (template, re.compile("(.+?)".join(map(re.escape, words[template])), re.DOTALL))
        for template in sorted(words, key=lambda template: -sum(map(len, words[template])))
    ]
