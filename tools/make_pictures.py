"""Make the manual's pictures of the demos, the tutorial and a few features, in docs/images."""

import argparse
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene
from contact_sheet import contact_sheet, open_scene, render_frames  # type: ignore[import-not-found]
from PIL import Image

from sinew.addon import api, settings
from sinew.addon.demos import motion, stage
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.demos.meshes import box

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
SIZE = (320, 240)
STRIPS = {
    "trip": (33, 44, 120, 165),
    "leap": (15, 29, 36, 50),
    "bar_fight": (27, 58, 82, 170),
    "bus": (30, 56, 72, 110),
    "wounded": (46, 91, 150, 185),
    "ledge": (30, 38, 60, 110),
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
    "tutorial": (34, 52, 165, 280),
    "carry": (15, 35, 60, 68),
    "pose": (60, 78, 84, 90),
    "variations": (90,),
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
    stage.add_camera(scene, (6.6, 2.2, 1.7), (0, 2.6, 0.75))
    return scene


def carry() -> Scene:
    scene, hero = _empty_stage(80)
    motion.walk(hero, 80)
    api.setup(hero)
    api.carry(
        hero, stage.add_mesh(scene, "Box", box((0.4, 0.3, 0.3)), stage.BLUE, (3, 0, 0)), 1, 55
    )
    print(api.bake(scene))
    stage.add_camera(scene, (4.6, -4.4, 1.6), (0, -1.7, 0.85))
    return scene


def fall() -> Scene:
    scene, hero = _empty_stage(90)
    motion.stand(hero, 90)
    api.setup(hero)
    own = settings.of(hero)
    own.knock_down_speed, own.down_time = 1.0, 0
    api.add_hit(hero, "chest", 5, speed=9.0)
    print(api.bake(scene))
    stage.add_camera(scene, (3.7, -0.2, 2.6), (0, 0.8, 0.2))
    return scene


def pose() -> Scene:
    scene = fall()
    hero = scene.objects["Mannequin"]
    figure = api.add_pose(hero, 90)
    assert figure.pose
    for bone, lift in (("hand.L", 0.6), ("shin.R", 0.3)):
        place = figure.matrix_world @ figure.pose.bones[bone].center
        api.drag_pose(figure, bone, (place.x, place.y, place.z + lift))
    print(api.bake(scene))
    for mesh in figure.children:
        mesh.hide_render = False
    return scene


def _empty_stage(frames: int) -> tuple[Scene, Object]:
    import addon_utils  # on the path only once bpy is imported

    addon_utils.enable("sinew", default_set=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    assert scene
    stage.begin(scene, frames)
    stage.add_floor(scene)
    return scene, build_mannequin(scene)


def strip(scene: Scene, name: str) -> Image.Image:
    """Four moments side by side; of variations, one moment of four takes."""
    assert scene.display
    scene.display.render_aa = "8"
    if name != "variations":
        moments: Image.Image = contact_sheet(scene, STRIPS[name], columns=4, size=SIZE)
        return moments
    hero, sheet = scene.objects["Mannequin"], Image.new("RGB", (4 * SIZE[0] + 6, SIZE[1]), "white")
    for index, take in enumerate(api.vary(hero, 4, seed=1)):
        api.show_take(hero, take)
        sheet.paste(next(render_frames(scene, STRIPS[name], SIZE)), (index * (SIZE[0] + 2), 0))
    return sheet


STAGED = {"tutorial": follow_tutorial, "carry": carry, "pose": pose, "variations": fall}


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
        scene = STAGED[name]() if name in STAGED else open_scene(name)
        strip(scene, name).save(IMAGES / f"{name}.jpg", quality=88)
        if name == "trip":
            save_animation(scene, IMAGES / "trip.gif")


if __name__ == "__main__":
    main()
