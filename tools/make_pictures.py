"""Make the manual's pictures of the character demos and the tutorial, in docs/images."""

import argparse
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene
from contact_sheet import contact_sheet, open_scene, render_frames  # type: ignore[import-not-found]
from PIL import Image

from sinew.addon import api
from sinew.addon.demos import stage

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
STRIPS = {
    "trip": (33, 44, 120, 165),
    "leap": (15, 29, 36, 50),
    "bar_fight": (28, 55, 95, 200),
    "bus": (30, 56, 72, 110),
    "shove": (14, 23, 32, 90),
    "brawl": (12, 21, 61, 75),
    "wall": (26, 56, 68, 88),
    "chain": (1, 35, 80, 150),
    "ceiling": (1, 32, 65, 140),
    "vehicle": (25, 40, 69, 103),
    "hit": (12, 19, 56, 93),
    "stairs": (16, 26, 46, 130),
    "hike": (50, 120, 196, 296),
    "get_up": (72, 103, 129, 173),
    "throw": (18, 49, 62, 78),
    "swing": (10, 42, 68, 86),
    "explosion": (12, 34, 56, 105),
    "crowd": (55, 82, 130, 190),
    "tail": (20, 30, 64, 92),
    "skirt": (45, 50, 54, 62),
    "tutorial": (23, 85, 150, 260),
}


def follow_tutorial() -> Scene:
    scene: Scene = open_scene("hit")
    hero = scene.view_layers[0].objects.active = scene.objects["Mannequin"]
    api.clear(hero)
    bpy.data.batch_remove([obj for obj in scene.objects if obj.name.startswith("Ball")])
    scene.frame_end = 300
    bpy.ops.sinew.setup()  # type: ignore[attr-defined]
    api.add_hit(hero, "chest", 20, speed=15.0)
    print(api.bake(scene))
    stage.add_camera(scene, (5.4, -0.6, 1.7), (0, 1.1, 0.75))
    return scene


def save_animation(scene: Any, path: Path) -> None:
    """A GIF of every second frame, all in one palette so that nothing flickers."""
    frames = range(scene.frame_start, scene.frame_end + 1, 2)
    pictures = list(render_frames(scene, frames, (512, 288)))
    palette = pictures[len(pictures) // 2].quantize(96, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (
        picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures
    )
    first.save(path, save_all=True, append_images=rest, duration=70, loop=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(STRIPS), help="demos; all by default")
    names = parser.parse_args().names
    if not set(names) <= set(STRIPS):
        parser.error(f"choose from: {', '.join(STRIPS)}")
    IMAGES.mkdir(parents=True, exist_ok=True)
    for name in names:
        scene = follow_tutorial() if name == "tutorial" else open_scene(name)
        assert scene.display
        scene.display.render_aa = "8"
        strip = contact_sheet(scene, STRIPS[name], columns=4, size=(320, 240))
        strip.save(IMAGES / f"{name}.jpg", quality=88)
        if name == "trip":
            save_animation(scene, IMAGES / "trip.gif")


if __name__ == "__main__":
    main()
