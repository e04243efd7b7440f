"""Debian 13's Godot 3, in the same chroot as Blender."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

# Exporting is the one way to have the editor wait for its import.
_PRESET = """[preset.0]
name="pack"
platform="Linux/X11"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
"""


def clips_in_godot(chroot, model):
    """Import `model` and play it. By name: each clip's length and root motion."""
    with tempfile.TemporaryDirectory(dir=Path(chroot, "tmp")) as folder:
        for path in (model, Path(__file__).with_name("root_motion.gd")):
            shutil.copy(path, folder)
        Path(folder, "project.godot").write_text("config_version=4\n")
        Path(folder, "export_presets.cfg").write_text(_PRESET)
        home = Path("/") / Path(folder).relative_to(chroot)
        variables = [f"HOME={home}", "PATH=/usr/bin", f"MODEL={model.name}"]
        godot = ["chroot", chroot, "env", "-i", f"--chdir={home}", *variables, "godot3-server"]
        said = ""
        for arguments in (["--export-pack", "pack", "game.pck"], ["--script", "root_motion.gd"]):
            done = subprocess.run([*godot, *arguments], capture_output=True, text=True, timeout=100)
            said += done.stdout + done.stderr
    assert "CLIPS " in said, said
    return json.loads(said.partition("CLIPS ")[2].splitlines()[0])
