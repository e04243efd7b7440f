import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_every_package_is_listed_for_installing():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    modules = [
        path for top in ("addon", "operators", "panels") for path in ROOT.glob(f"{top}/**/*.py")
    ]
    found = {".".join(("sinew", *path.parent.relative_to(ROOT).parts)) for path in modules}
    assert sorted(listed) == sorted({"sinew", *found})


def test_the_physics_loads_without_blender():
    folders = ("ragdoll", "aim", "solvers/mujoco")
    paths = [path for folder in folders for path in (ROOT / "addon" / folder).glob("[!_]*.py")]
    modules = [".".join(("sinew", *path.relative_to(ROOT).with_suffix("").parts)) for path in paths]
    script = f"import sys, {', '.join(modules)}; print({{'bpy', 'mathutils'}} & {{*sys.modules}})"
    found = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert found.stdout.strip() == "set()", found.stderr
