"""The manual's examples run, its links lead somewhere, and its references are complete."""

import re
import runpy
import sys
from pathlib import Path

import bpy
import pytest
from filming import film

from sinew.addon import api, demos
from sinew.addon.demos import motion, stage
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.demos.meshes import box

ROOT = Path(__file__).resolve().parents[1]
DOCS, README = ROOT / "docs", ROOT / "README.md"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
IN_BLENDER = "from bl_ext.user_default import sinew"  # as `real_blender/` runs the examples


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples_of(page):
    """Each Python block, padded so that a traceback gives the page's line numbers."""
    text = text_of(page)
    blocks = (block for block in FENCE.finditer(text) if block[1] == "python")
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in blocks]


def links_of(page):
    """The file and the anchor of each link within the project."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", text_of(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", FENCE.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", list(filter(examples_of, PAGES)), ids=lambda page: page.stem)
def test_a_pages_examples_run_in_order(page, scene):
    names = {}
    for example in examples_of(page):
        exec(compile(example.replace(IN_BLENDER, "import sinew"), str(page), "exec"), names)


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_links_lead_somewhere(page):
    links = links_of(page)
    assert [path.name for path, _ in links if not path.exists()] == []
    assert [anchor for path, anchor in links if anchor and anchor not in anchors_of(path)] == []


def test_an_index_lists_every_page_and_every_picture_is_used():
    for index, folder in ((README, DOCS), (DOCS / "dev/README.md", DOCS / "dev")):
        assert set(folder.glob("*.md")) <= {index, *(path for path, _ in links_of(index))}
    linked = {path for page in PAGES for path, _ in links_of(page)}
    assert set((DOCS / "images").iterdir()) <= linked
    assert (DOCS / "images/trip.gif").stat().st_size < 2_000_000


def test_the_settings_page_is_current(addon):
    tool = runpy.run_path(str(ROOT / "tools/settings_page.py"))
    assert text_of(tool["PAGE"]) == tool["page"](), "Run: python tools/settings_page.py"


def test_every_public_name_and_every_demo_is_documented():
    reference, recipes = text_of(DOCS / "api.md"), text_of(DOCS / "recipes.md")
    assert [name for name in api.__all__ if not re.search(rf"`{name}\b", reference)] == []
    assert [name for name in demos.NAMES if f"`{name}`" not in recipes] == []


def test_the_example_script_bakes_a_shot_and_bakes_its_own_output(scene, tmp_path, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["blender", "--background", "--", *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples/bake_shot.py"), run_name="__main__")

    stage.begin(scene, 20)
    stage.add_mesh(scene, "Wall", box((3, 0.2, 2.2)), stage.BLUE, at=(0, -1.3, 1.1))
    motion.run(build_mannequin(scene, "Runner"), 20)
    output = tmp_path / "baked.blend"
    with pytest.raises(SystemExit, match='no object "Door"'):
        run(output, "Door")
    assert not output.exists()

    for _ in range(2):
        run(output, "Wall")
        bpy.ops.wm.open_mainfile(filepath=str(output))
        skin, _ = film(bpy.context.scene, bpy.data.objects["Runner"].sinew.physics_rig, 20)
        assert skin[..., 1].min() == pytest.approx(-1.2, abs=0.01)
