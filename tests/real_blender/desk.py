"""Blender's own binary in a chroot, with a screen, a mouse and a keyboard."""

import json
import os
import shutil
import subprocess
import tempfile
import textwrap
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
PATIENCE = 120  # seconds; only a failing test waits this long


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Installation:
    """A user's home in the chroot, with one zip installed, or none."""

    def __init__(self, chroot, archive=None):
        self.chroot = Path(chroot)
        self.folder = Path(tempfile.mkdtemp(dir=self.chroot / "tmp"))
        self.home = Path("/") / self.folder.relative_to(self.chroot)
        for path in HERE.glob("*.py"):
            shutil.copy(path, self.folder)
        if archive:
            shutil.copy(archive, self.folder)
            install = ("--command", "extension", "install-file", "-r", "user_default", "-e")
            self.run(*install, archive.name)

    def command(self, *arguments, display=""):
        variables = [
            f"HOME={self.home}",
            "PATH=/usr/bin:/bin",
            "LANG=C.UTF-8",
            f"DISPLAY={display}",
        ]
        variables += ["OPENBLAS_NUM_THREADS=1"]
        inside = ["env", "-i", f"--chdir={self.home}", *variables, "blender"]
        return ["chroot", self.chroot, *inside, *arguments]

    def run(self, *arguments):
        done = subprocess.run(self.command(*arguments), capture_output=True, text=True, timeout=300)
        output = done.stdout + done.stderr
        assert done.returncode == 0 and "Traceback" not in output, output
        return output

    def script(self, source, *files):
        (self.folder / "script.py").write_text(textwrap.dedent(source))
        return self.run("--background", *files, "--python-exit-code", "1", "--python", "script.py")

    def remove(self):
        shutil.rmtree(self.folder, ignore_errors=True)


class Desk:
    """Blender in a window. Calling it with Python source returns the last line's value."""

    def __init__(self, installation, size=(1280, 900)):
        self.folder, self.processes = installation.folder, []
        self.log = self.folder / "console.txt"
        try:
            self._start(installation, *map(str, size))
        except BaseException:
            self.close()
            raise

    def _start(self, installation, width, height):
        # On a busy machine a key can be down for long enough to repeat.
        screen = f"Xvfb -displayfd 1 -screen 0 {width}x{height}x24 -nolisten tcp -noreset"
        server = subprocess.Popen(
            [*screen.split(), "-ardelay", "60000"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.processes.append(server)
        self.display = f":{int(server.stdout.readline())}"
        installation.script("""
            import bpy
            preferences = bpy.context.preferences
            preferences.view.show_splash = preferences.view.show_tooltips = False
            preferences.view.filebrowser_display_type = "SCREEN"  # there is no window manager
            preferences.view.smooth_view, preferences.system.viewport_aa = 0, "FXAA"
            preferences.system.use_region_overlap = False
            preferences.filepaths.use_auto_save_temporary_files = False
            bpy.ops.wm.save_userpref()
        """)
        arguments = ("--window-geometry", "0", "0", width, height, "--python", "inside.py")
        with self.log.open("w") as log:
            command = installation.command(*arguments, display=self.display)
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log))
        self("import sys; sys.path.append('.')")
        self("from shot import *")

    def close(self):
        for process in reversed(self.processes):
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()

    def __call__(self, source):
        (self.folder / "asking").write_text(textwrap.dedent(source))
        (self.folder / "asking").rename(self.folder / "question")
        answer = self.folder / "answer"
        wait_for(lambda: answer.exists() or self.processes[-1].poll() is not None, source)
        assert answer.exists(), f"Blender ended:\n{self.log.read_text()}"
        reply = json.loads(answer.read_text())
        answer.unlink()
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def until(self, source):
        return wait_for(lambda: self(source), source)

    def settle(self):
        """Each answer takes a turn of Blender's loop, in which it handles input and draws."""
        for _ in range(3):
            self("None")

    def rest(self):
        """Wait until Sinew has nothing more to do."""
        self.settle()
        self.until("is_idle()")
        self.settle()

    def x(self, tool, *arguments):
        variables = os.environ | {"DISPLAY": self.display}
        subprocess.run([tool, *map(str, arguments)], env=variables, check=True, timeout=PATIENCE)

    def do(self, *action):
        self.x("xdotool", *action)
        self.settle()

    def point(self, x, y):
        """Blender takes note of a button only when the pointer moves within it."""
        self.do("mousemove", x - 1, y)
        self.do("mousemove", x, y)

    def click(self):
        self.do("mousedown", 1)
        self.do("mouseup", 1)

    def drag(self, start, end, release=True):
        self.point(*start)
        self.do("mousedown", 1)
        for step in range(1, 7):
            self.do(
                "mousemove",
                *(round(a + (b - a) * step / 6) for a, b in zip(start, end, strict=True)),
            )
        if release:
            self.do("mouseup", 1)

    def open_sidebar(self):
        self("view().spaces.active.show_region_ui = True")
        self.settle()
        self.until("""
            try:
                region("UI").active_panel_category = "Sinew"
            except (AttributeError, TypeError):  # its tabs exist once it has been drawn
                pass
            view().tag_redraw()
            region("UI").active_panel_category == "Sinew"
        """)
        self.settle()

    def find(self, button, across=0.45):
        """Point at the topmost button whose operator or property starts with `button`."""
        width, height = self("region('UI').width, region('UI').height")
        x, top = self(f"to_screen('UI', {width * across}, {height})")
        for y in range(top + 36, top + height, 16):
            self.do("mousemove", x, y)
            if self("hovered()").startswith(button):
                self.point(x, y)
                if self("hovered()").startswith(button):
                    return x, y
        raise AssertionError(f"The sidebar has no {button}")

    def press(self, button, across=0.45):
        self.find(button, across)
        self.click()

    def photograph(self, kind, path):
        """A region of the viewport."""
        self("for area in window().screen.areas: area.tag_redraw()")
        self.rest()
        width, height = self(f"region({kind!r}).width, region({kind!r}).height")
        left, top = self(f"to_screen({kind!r}, 0, {height - 1})")
        crop = ("-crop", f"{width}x{height}+{left}+{top}", "+repage")
        self.x("import", "-silent", "-window", "root", *crop, "-depth", "8", path)

    def pixels(self, kind):
        self.photograph(kind, path := self.folder / "picture.rgb")
        return np.fromfile(path, np.uint8).reshape(-1, 3).astype(int)
