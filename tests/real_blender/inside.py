"""Runs inside Blender: evaluates what the tests write to a file, and writes back the value."""

import ast
import json
import os
import sys
import traceback
from pathlib import Path

import bpy

FOLDER = Path(os.environ["HOME"])
NAMES = {"bpy": bpy}


def evaluate(source):
    """The value of the last line, if that is an expression."""
    tree = ast.parse(source)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<test>", "exec"), NAMES)
    return last and eval(compile(ast.Expression(last.value), "<test>", "eval"), NAMES)


def answer():
    question = FOLDER / "question"
    if question.exists():
        source = question.read_text()
        question.unlink()
        try:
            reply = {"value": evaluate(source)}
        except Exception:
            reply = {"error": traceback.format_exc()}
        (FOLDER / "draft").write_text(json.dumps(reply, default=repr))
        (FOLDER / "draft").rename(FOLDER / "answer")
    return 0.02


def window():
    return bpy.context.window_manager.windows[0]


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(region for region in view().regions if region.type == kind)


def in_view(kind="WINDOW"):
    return bpy.context.temp_override(window=window(), area=view(), region=region(kind))


def hovered():
    """The operator or the property of the sidebar's button under the pointer."""
    with in_view("UI"):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard.removeprefix("bpy.ops.")
        if bpy.ops.ui.reset_default_button.poll():
            return bpy.context.property[1] if bpy.context.property else "a field without a path"
    return ""


def to_screen(kind, x, y):
    return round(region(kind).x + x), round(window().height - 1 - region(kind).y - y)


sys.stdout.reconfigure(line_buffering=True)  # the tests read the console
sys.stderr.reconfigure(line_buffering=True)
NAMES |= {f.__name__: f for f in (window, view, region, in_view, hovered, to_screen)}
bpy.app.timers.register(answer, persistent=True)
