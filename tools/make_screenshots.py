"""Photograph the sidebar and the overlay for the manual, on the demos.

Run as root, after `.ci/real-blender` has made the chroot with Blender's own binary.
"""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
SIZE = (1100, 1300)
SMALL = ("-strip", "+dither", "-colors", "64")


class Photographer:
    def __init__(self, desk: Any, folder: Path) -> None:
        self.desk, self.folder, self.count = desk, folder, 0

    def open_demo(self, name: str, then: str = "None") -> None:
        self.desk(f"with in_view(): bpy.ops.sinew.open_demo(demo={name!r})")
        self.do(then)

    def do(self, source: str) -> None:
        self.desk(f"with in_view(): {source}")
        self.desk.rest()

    def region(self, kind: str, *options: str) -> Path:
        self.count += 1
        self.desk.photograph(kind, path := self.folder / f"{self.count}.png")
        subprocess.run(["mogrify", *options, "+repage", path], check=True)
        return path

    def panels(self, *labels: str) -> Path:
        self.desk(f"show_only{labels}")
        self.desk.open_sidebar()
        without_tabs = ("-gravity", "southeast", "-chop", "22x4", "-shave", "4x2")
        return self.region("UI", *without_tabs, "-trim")

    def viewport(self, source: str) -> Path:
        self.do(source)
        return self.region("WINDOW", "-gravity", "center", "-crop", "560x700+0+0", "-resize", "60%")


def save(name: str, *parts: Path) -> None:
    side_by_side = ("-bordercolor", "#282828", "-border", "4", "-background", "#282828", "+append")
    options = SMALL if name.endswith(".png") else ("-strip", "-quality", "85")
    subprocess.run(["convert", *parts, *side_by_side, *options, IMAGES / name], check=True)


def photograph(photographer: Photographer) -> None:
    photographer.open_demo("wall", "scene().frame_set(27); pose('upper_arm.L')")
    photographer.do("tidy_viewport(view().spaces.active)")
    shoulder = "look_at_bone(view().spaces.active.region_3d, 'upper_arm.L', {})"
    save(
        "overlay.jpg",
        photographer.viewport(shoulder.format(3.0)),
        photographer.viewport(shoulder.format(1.3)),
        photographer.viewport("bpy.context.window_manager.sinew.handles = 'JOINT'"),
    )
    photographer.do("bpy.context.window_manager.sinew.handles = 'LIMITS'")
    save(
        "sidebar-bodies.png",
        photographer.panels("Bodies", "Joint", "Position and Axes"),
        photographer.panels("Bodies", "Shape", "Muscle"),
    )
    photographer.do("bpy.ops.object.mode_set(mode='OBJECT')")

    photographer.open_demo("shove", "bpy.ops.sinew.keep_take(); bpy.ops.sinew.add_blast()")
    photographer.do("bpy.context.window_manager.sinew.cue_row = scene().objects.find('Hit')")
    columns = (
        ("Sinew", "Reflexes", "Knock-Down"),
        ("Hits, Holds and Blasts", "Colliders and Props"),
        ("Report", "Character"),
        ("Takes", "Variations", "Apply and Export", "Overlay"),
    )
    save("sidebar.png", *(photographer.panels(*labels) for labels in columns))
    photographer.do("speak('zh_HANS')")
    save("sidebar-chinese.png", *(photographer.panels(*labels) for labels in columns[:3]))
    photographer.do("speak('en_US')")

    photographer.open_demo("dogfight")
    save(
        "sidebar-aircraft.png",
        photographer.panels("Aircraft", "Targets"),
        photographer.panels("Aircraft", "Flight"),
        photographer.panels("Aircraft", "Aim", "Guns"),
    )


def main() -> None:
    sys.path += [str(ROOT / "tools"), str(ROOT / "tests" / "real_blender")]
    desks, builder = import_module("desk"), import_module("build_extension")
    with tempfile.TemporaryDirectory() as folder:
        archive = builder.build("linux-x64", Path(folder), builder.WHEELS)
        chroot = os.environ.get("SINEW_CHROOT", "/var/tmp/sinew-trixie")
        installation = desks.Installation(chroot, archive)
        desk = desks.Desk(installation, SIZE)
        try:
            desk("show_only()")
            photograph(Photographer(desk, Path(folder)))
        finally:
            desk.close()
            print(desk.log.read_text())
            installation.remove()


if __name__ == "__main__":
    main()
