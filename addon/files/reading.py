"""Open a file of any format that Sinew reads, at its own frame rate."""

import tempfile
from codecs import BOM_UTF8
from pathlib import Path

import bpy
from bpy.types import Armature, Key, Object, Scene

from ..errors import SinewError
from ..ragdoll.report.report import Finding
from ..scene.check.limits import require_within_limits
from ..scene.timing import frame_rate
from . import GLTF, READ, SCENERY, addons, bvh_reading, gltf
from .faults import Unreadable, Warn, blaming
from .rates import gltf_clock, gltf_rate, retime, set_rate

_HEAD = 4096  # bytes: enough to tell what kind of file it is


def open_file(
    path: Path, run_scripts: bool = False, in_part: bool = False, warn: Warn = print
) -> Scene:
    """Replace what is open with `path`, and return its scene.

    A capture that is too long to bake is refused unread, unless it is to be baked `in_part`.
    """
    kind = _kind(path, READ)
    if kind == ".bvh" and not in_part:
        with blaming(path):
            frames = range(bvh_reading.frame_count(path))
        require_within_limits(frames, [], [])
    whole = path.absolute()  # Blender goes by $PWD, which only a shell keeps up to date
    with blaming(path):
        if kind == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(whole), load_ui=False, use_scripts=run_scripts)
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            if kind in GLTF:
                set_rate(_scene(), gltf_rate(path))
            _import(whole, kind, warn)
    _require_libraries(path)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    return _scene()


def add_scenery(path: Path) -> list[Object]:
    """Import `path` into the open scene, whose timing stays as it is. Returns the new meshes."""
    scene = _scene()
    kind, rate, before = _kind(path, SCENERY), frame_rate(scene), set(scene.objects)
    with blaming(path):
        _import(path.absolute(), kind, print)
    set_rate(scene, rate)
    meshes = [item for item in scene.objects if item not in before and item.type == "MESH"]
    if not meshes:
        raise SinewError(f'"{path}" has no mesh to collide with. Choose another file')
    return meshes


def blocked_drivers() -> list[tuple[str, str]]:
    """The data-block and path of each driver that failed for want of the file's scripts."""
    owners: list[Object | Armature | Key | Scene] = [
        *bpy.data.objects,
        *bpy.data.armatures,
        *bpy.data.shape_keys,
    ]
    owners += bpy.data.scenes
    return [
        (owner.name, curve.data_path)
        for owner in owners
        if owner.animation_data
        for curve in owner.animation_data.drivers
        if curve.driver
        and curve.driver.type == "SCRIPTED"
        and not (curve.mute or curve.driver.is_simple_expression or curve.driver.is_valid)
    ]


def missing_textures() -> list[Finding]:
    """A warning for each picture that is in use, and neither packed nor on disk."""
    used = (image for image in bpy.data.images if image.users and image.source == "FILE")
    paths = {bpy.path.abspath(i.filepath, library=i.library) for i in used if not i.packed_file}
    return [
        Finding(f'The texture "{path}" is missing, so the result lacks it. Put it there')
        for path in sorted(paths)
        if not Path(path).is_file()
    ]


def _scene() -> Scene:
    assert bpy.context.scene
    return bpy.context.scene


def _kind(path: Path, kinds: tuple[str, ...]) -> str:
    if path.suffix.lower() not in kinds:
        raise SinewError(f'Cannot read "{path}". Use one of: {", ".join(kinds)}')
    if not path.is_file():
        raise SinewError(f'There is no file "{path}". Check the path')
    with blaming(path), path.open("rb") as file:
        head = file.read(_HEAD)
        if not head:
            raise Unreadable("it is empty. Export or copy it again")
        if head.startswith(b"version https://git-lfs"):
            raise Unreadable('it is only a Git LFS pointer. Run "git lfs pull"')
    addons.require_for(path.suffix.lower())
    return path.suffix.lower()


def _import(path: Path, kind: str, warn: Warn) -> None:
    scene = _scene()
    ops = bpy.ops
    if kind in GLTF:
        others = set(scene.objects)
        with gltf_clock(scene), tempfile.TemporaryDirectory() as folder:
            tidy = gltf.importable(path, Path(folder))
            done = ops.import_scene.gltf(filepath=str(tidy), disable_bone_shape=True)
        _reseat_on_bones(set(scene.objects) - others)
    elif kind == ".fbx":
        before, is_binary = set(bpy.data.actions), _is_binary_fbx(path)
        load = ops.import_scene.fbx if is_binary else ops.wm.fbx_import
        done = load(filepath=str(path), anim_offset=0)
        # The older importer places the keys of a 29.97 fps file as if it were 30.
        retime(set(bpy.data.actions) - before, 1 / scene.render.fps_base if is_binary else 1, 1)
        set_rate(scene, frame_rate(scene))
    elif kind == ".bvh":
        capture = bvh_reading.read(path)
        if capture.guessed_encoding:
            text = f'The names in "{path.name}" were read as {capture.guessed_encoding}'
            warn(Finding(f"{text}. If they look wrong, save it as UTF-8"))
        set_rate(scene, capture.rate)
        with tempfile.TemporaryDirectory() as folder:
            tidy = Path(folder, path.name)
            tidy.write_text(capture.text, "utf-8")
            done = ops.import_anim.bvh(filepath=str(tidy))
    else:
        done = ops.wm.obj_import(filepath=str(path))
    if done != {"FINISHED"}:
        raise ValueError("Blender's importer gave up")


def _is_binary_fbx(path: Path) -> bool:
    """Only the importer that came with Blender 4.5 reads the ASCII kind."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
    is_ascii = head.removeprefix(BOM_UTF8).lstrip().startswith((b";", b"FBXHeaderExtension:"))
    if is_ascii and bpy.app.version < (4, 5):
        raise Unreadable("it is an ASCII FBX. Use Blender 4.5 or newer, or export a binary FBX")
    if is_ascii and head.startswith(BOM_UTF8):
        raise Unreadable("it starts with a byte-order mark. Save it as plain UTF-8, without one")
    return not is_ascii


def _reseat_on_bones(imported: set[Object]) -> None:
    """The glTF importer shortens a scaled armature's bones, and so shifts what hangs on them."""
    for item in imported:
        if item.parent and item.parent.pose and item.parent_type == "BONE":
            length = item.parent.pose.bones[item.parent_bone].bone.length
            item.matrix_parent_inverse.translation.y += length * (max(item.parent.scale[:]) - 1)


def _require_libraries(path: Path) -> None:
    for library in bpy.data.libraries:
        lost = [block for block in library.users_id if block.is_missing]
        if lost:
            what = f'lacks "{lost[0].name}"' if not library.is_missing else "is missing"
            raise SinewError(
                f'"{path}" links to the library "{library.filepath}", which {what}.'
                " Restore it, or relocate it in Blender's Outliner"
            )
