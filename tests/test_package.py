import ast
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MODULES = [p for top in ("addon", "operators", "panels") for p in ROOT.glob(f"{top}/**/*.py")]
LAYERS = (
    *("errors", "progress", "atomic", "translations", "ragdoll", "aim", "processes", "solvers"),
    *("settings", "scene", "aircraft", "files", "setup", "presets", "apply", "native", "takes"),
    *("commands", "series", "varying", "search", "clear", "reactions"),
    *("api", "demos", "workspace", "cli", "operators", "panels"),
)
RAGDOLL_LAYERS = (
    *("maths", "model", "geometry", "fitting", "legs", "planning", "control", "behaviours"),
    *("run", "report"),
)


def test_every_package_is_listed_for_installing():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {".".join(("sinew", *path.parent.relative_to(ROOT).parts)) for path in MODULES}
    assert sorted(listed) == sorted({"sinew", *found})


def test_the_physics_loads_without_blender():
    folders = ("ragdoll", "aim", "solvers/mujoco")
    paths = [path for folder in folders for path in (ROOT / "addon" / folder).rglob("[!_]*.py")]
    modules = [".".join(("sinew", *path.relative_to(ROOT).with_suffix("").parts)) for path in paths]
    script = f"import sys, {', '.join(modules)}; print({{'bpy', 'mathutils'}} & {{*sys.modules}})"
    found = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert found.stdout.strip() == "set()", found.stderr


def test_a_script_that_enables_it_can_end():
    """The bpy 4.5 module hangs at exit if anything, such as typing's caches, keeps our classes."""
    script = """
import bpy, addon_utils
addon_utils.enable("sinew", default_set=True)
bpy.ops.wm.read_homefile(use_empty=True)
import sinew
sinew.demos.build("tail", bpy.context.scene)
"""
    subprocess.run([sys.executable, "-P", "-c", script], check=True, timeout=120)


def test_imports_run_one_way():
    def layer(parts):
        if parts[:2] == ("addon", "ragdoll") and parts[2] != "__init__":
            return LAYERS.index("ragdoll"), RAGDOLL_LAYERS.index(parts[2])
        if parts[1:3] in (("commands", "setup"), ("commands", "clear")):
            return LAYERS.index(parts[2]), 0  # all builds on the first, and the last undoes all
        if parts[1:3] in (("takes", "series"), ("takes", "varying"), ("takes", "search")):
            return LAYERS.index(parts[2]), 0  # they bake, and a bake keeps an edited result
        return LAYERS.index(parts[1] if parts[0] == "addon" else parts[0]), 0

    for path in MODULES:
        own = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                source = (*own[: -node.level], *filter(None, (node.module or "").split(".")))
                for name in node.names:
                    assert layer((*source, name.name)) <= layer(own), (path, source, name.name)


def test_folders_are_small():
    counts = Counter(path.parent for path in MODULES if path.name != "__init__.py")
    assert {folder.name for folder, count in counts.items() if count > 20} <= {
        "behaviours",
        "demos",
    }
