"""No string of the interface is missing from a catalog. `real_blender/` sees them in use."""

import ast
import json
import re
from pathlib import Path

import bpy
import pytest

from sinew import operators, panels
from sinew.addon import translations
from sinew.addon.translations import CONTEXT, FIELD

ROOT = Path(__file__).resolve().parents[1]
UNREAD = (
    *("addon/cli/", "addon/files/", "addon/demos/"),  # the command line speaks English
    "addon/solvers/mujoco/",  # names in the model
    "addon/settings/aircraft.py",  # its tooltips are put together from parts
)
SENTENCE = re.compile(r'[A-Za-z,] [a-z]|[}"] [a-z]{2}')
SAME_EVERYWHERE = re.compile(r"Sinew|MuJoCo|Blender|FBX|[+-]?[A-Z]|")
BLENDERS = ("name", "filepath")  # properties that Blender itself labels
LOCALES = sorted(translations.catalogs())


def wordings(node):
    """Each text in the source, and whether it is certainly shown. Values become {}."""
    match node:
        case ast.Expr(value=ast.Constant()):
            return  # a docstring
        case ast.Constant(value=str(text)):
            yield text, False
        case ast.JoinedStr(values=parts):
            yield "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in parts), False
            return
        case ast.AugAssign(value=ast.JoinedStr() as ending):
            yield "{}" + next(wordings(ending))[0], False
            return
        case ast.Call(func=ast.Name(id="say"), args=[ast.Constant(value=text)]):
            yield text, True
        case ast.keyword(arg="text", value=ast.Constant(value=text)):
            yield text, True
    for child in ast.iter_child_nodes(node):
        yield from wordings(child)


def messages():
    paths = (p for top in ("addon", "operators", "panels") for p in ROOT.glob(f"{top}/**/*.py"))
    for path in paths:
        if not path.relative_to(ROOT).as_posix().startswith(UNREAD):
            found = wordings(ast.parse(path.read_text(encoding="utf-8")))
            yield from (text for text, is_shown in found if is_shown or SENTENCE.search(text))


def operator_types():
    classes = (each for module in operators.MODULES for each in module.CLASSES)
    return [getattr(bpy.ops.sinew, each.bl_idname.split(".")[1]).get_rna_type() for each in classes]


def fields():
    groups = [g for g in bpy.types.PropertyGroup.__subclasses__() if g.is_registered]
    ours = [group.bl_rna for group in groups if group.__module__.startswith("sinew.")]
    found = (field for struct in (*ours, *operator_types()) for field in struct.properties)
    return [f for f in found if f.is_runtime and not f.is_hidden and f.identifier not in BLENDERS]


def labels():
    for each in (*fields(), *operator_types()):
        for item in (each, *getattr(each, "enum_items", ())):
            yield from (item.name, item.description)
    for each in (each for module in panels.MODULES for each in module.CLASSES):
        if issubclass(each, bpy.types.Panel | bpy.types.Menu):
            yield from (each.bl_label, each.__doc__ or "")


@pytest.fixture(scope="module")
def shown(addon):
    return {text for text in (*labels(), *messages()) if not SAME_EVERYWHERE.fullmatch(text)}


@pytest.mark.parametrize("locale", LOCALES)
def test_no_string_is_missing_or_left_over(shown, locale):
    catalog = translations.catalogs()[locale]
    lines = [
        f"add    {json.dumps(text, ensure_ascii=False)}"
        for text in sorted(shown)
        if not catalog.get(text)
    ]
    lines += [
        f"remove {json.dumps(text, ensure_ascii=False)}" for text in catalog if text not in shown
    ]
    if lines:
        pytest.fail("\n".join([f"In addon/translations/{locale}.json:", *lines]), pytrace=False)


@pytest.mark.parametrize("locale", LOCALES)
def test_a_translation_keeps_every_value(locale):
    for english, translation in translations.catalogs()[locale].items():
        wanted = {f[0] if f[1] else f"{{{n}}}" for n, f in enumerate(FIELD.finditer(english))}
        assert {field[0] for field in FIELD.finditer(translation)} == wanted, english


def test_labels_are_out_of_reach_of_blenders_own_dictionary(addon):
    labelled = (*fields(), *operator_types())
    assert [each.identifier for each in labelled if each.translation_context != CONTEXT] == []


def test_every_field_and_button_has_a_tooltip(addon):
    items = [item for field in fields() for item in getattr(field, "enum_items", ())]
    everything = (*fields(), *items, *operator_types())
    assert len(everything) > 200
    assert [each.identifier for each in everything if len(each.description.split()) < 2] == []
