"""Each character has a seed of its own."""

import bpy
from shots import person

from sinew.addon.scene import cast


def test_copies_differ_and_neither_names_nor_saving_matter(scene, tmp_path):
    first = person(2)
    alone = cast.seed_of(scene, first)
    second = first.copy()
    scene.collection.objects.link(second)
    seeds = [cast.seed_of(scene, each) for each in (first, second)]
    assert seeds[0] == alone != seeds[1]

    first.name, second.name = "Zoe", "Abe"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "two.blend"))
    scene, first, second = bpy.context.scene, bpy.data.objects["Zoe"], bpy.data.objects["Abe"]
    assert [cast.seed_of(scene, each) for each in (first, second)] == seeds

    first.sinew.seed = -1
    assert 0 <= cast.seed_of(scene, first) not in seeds
    assert cast.seed_of(scene, second) == seeds[1]
