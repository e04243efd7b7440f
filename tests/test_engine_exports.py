"""An export is what Blender shows, and its root is where a game engine looks for it."""

from pathlib import Path

import bpy
import lookalikes
import numpy as np
import pytest
from mathutils import Matrix, Quaternion
from outside import require_valid_glb
from playback import gap, joints, matrices, meshes_of, physics_rig_of, skin
from shots import vertices
from test_batches import clips_in, run
from test_cli import save
from test_exports import mismatch
from test_files import read_back

import sinew
from sinew.addon.cli import clips
from sinew.addon.files.gltf import document_of
from sinew.addon.files.reading import open_file
from sinew.addon.scene.curves import assign, write_keys

SLOW = pytest.mark.slow
KINDS = ["glb", pytest.param("fbx", marks=SLOW)]


def fbx_nodes(path):
    """By name: the parent's name, and the node's own translation, rotation and scale."""
    from io_scene_fbx.parse_fbx import parse

    top = {node.id: node for node in parse(str(path))[0].elems}
    models = {n.props[0]: n for n in top[b"Objects"].elems if n.id == b"Model"}
    names = {uid: node.props[1].partition(b"\0")[0].decode() for uid, node in models.items()}
    links = (link.props[1:3] for link in top[b"Connections"].elems)
    parents = {child: names[parent] for child, parent in links if parent in names}
    nodes = {}
    for uid, node in models.items():
        fields = next(each for each in node.elems if each.id == b"Properties70").elems
        own = {field.props[0]: field.props[4:] for field in fields}
        kinds = ((b"Lcl Translation", 0), (b"Lcl Rotation", 0), (b"Lcl Scaling", 1))
        nodes[names[uid]] = parents.get(uid), np.array([own.get(k, [v] * 3) for k, v in kinds])
    return nodes


def heading(root):
    """Of a root's matrices, in radians from the first."""
    turns = root[:, :3, :3] @ np.linalg.inv(root[0, :3, :3])
    return np.unwrap(np.arctan2(turns[:, 1, 0], turns[:, 0, 0]))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("build", ["mixamo", pytest.param("game_pack", marks=SLOW)])
def test_with_root_motion_nothing_above_the_root_is_turned_or_scaled(scene, tmp_path, kind, build):
    scene.frame_end, path = 8, tmp_path / f"out.{kind}"
    armature = getattr(lookalikes, build)()
    armature.name, bones = "rig", armature.pose.bones.keys()
    rig = physics_rig_of(armature)
    places, points = joints(rig, bones), skin(rig, [1, 8])
    sinew.export(armature, path, root_motion=True)
    assert armature.name == "rig"
    if kind == "glb":
        require_valid_glb(path)
        nodes = {node["name"]: node for node in document_of(path)["nodes"]}
        for name in ("rig", "root"):
            assert nodes[name].get("scale", [1] * 3) == pytest.approx([1] * 3, abs=1e-5)
            assert nodes[name].get("rotation", [0] * 3)[:3] == pytest.approx([0] * 3, abs=1e-5)
    else:
        nodes = fbx_nodes(path)
        assert (nodes["Armature"][0], nodes["root"][0]) == (None, "Armature")
        for name in ("Armature", "root"):
            assert np.allclose(nodes[name][1][1:], [[0] * 3, [1] * 3], atol=1e-3)
    back = read_back(path)
    first = bpy.context.scene.frame_start
    assert gap(joints(back, bones), places) < 0.001
    assert mismatch(skin(back, [first, first + 7]), points) < 0.001


@pytest.mark.parametrize("root_is_object", [True, False])
def test_epics_skeleton_stays_epics(scene, tmp_path, root_is_object):
    scene.frame_end, armature = 8, lookalikes.unreal()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    bones["root"].tail, bones["root"].roll = (0, 10, 0), 0
    bones["ik_hand_root"].parent = bones["ik_foot_root"].parent = bones["root"]
    parents = {bone.name: bone.parent.name for bone in bones if bone.parent}
    if root_is_object:
        bones.remove(bones["root"])
        armature.name = "root"
    bpy.ops.object.mode_set(mode="OBJECT")
    hips = joints(physics_rig_of(armature), ["pelvis"], range(1, 9))
    sinew.export(armature, tmp_path / "out.fbx", root_motion=True)
    nodes = fbx_nodes(tmp_path / "out.fbx")
    found = {name: parent for name, (parent, _) in nodes.items() if "Skin" not in name}
    assert found == parents | {"Armature": None, "root": "Armature"}
    assert np.allclose(nodes["root"][1][1:], [[-90, 0, 0], [1, 1, 1]], atol=1e-3)  # its Z is up
    assert gap(joints(read_back(tmp_path / "out.fbx"), ["root"]), hips * (1, 1, 0)) < 0.001


def test_the_heading_is_steady_through_a_roll_and_takes_the_shortest_way(scene, tmp_path):
    """It lies down, spins round on the floor by 330 degrees, and stands up."""
    scene.frame_end, armature = 60, lookalikes.humanoid()
    rig, frames = physics_rig_of(armature), np.arange(1, 61)
    tilts = np.interp(frames, [12, 20, 40, 48], [0, 2, 2, 0])
    spins = np.interp(frames, [20, 40], [0, np.radians(330)])
    turns = [
        Quaternion((0, 0, 1), s) @ Quaternion((1, 1, 0), t)
        for s, t in zip(spins, tilts, strict=True)
    ]
    write_keys(rig, "rotation_quaternion", frames, turns)
    sinew.export(armature, tmp_path / "out.glb", root_motion=True)
    angles = np.degrees(heading(matrices(read_back(tmp_path / "out.glb"), ["root"])[:, 0]))
    assert angles[-1] == pytest.approx(-30, abs=1) and np.abs(np.diff(angles)).max() < 2


@SLOW
def test_an_fbx_is_exact_while_its_root_turns(scene, tmp_path):
    scene.frame_end, armature = 41, lookalikes.mixamo()
    armature.parent = carrier = bpy.data.objects.new("Carrier", None)
    scene.collection.objects.link(carrier)
    write_keys(carrier, "rotation_euler", [1, 41], [(0, 0, 0), (0, 0, 2 * np.pi + 0.002)])
    bones = armature.pose.bones.keys()
    places = joints(physics_rig_of(armature), bones)
    sinew.export(armature, tmp_path / "out.fbx", root_motion=True)
    assert gap(joints(read_back(tmp_path / "out.fbx"), bones), places) < 0.001


def by_parent(armature, mesh):
    mesh.modifiers.clear()
    mesh.parent_type = "ARMATURE"


def by_envelopes(armature, mesh):
    mesh.vertex_groups.clear()
    mesh.modifiers[0].use_bone_envelopes = True


def by_surface(armature, cage):
    mesh = bpy.data.objects.new("Coat", cage.data.copy())
    bpy.context.scene.collection.objects.link(mesh)
    mesh.parent, armature.data.pose_position = armature, "REST"
    mesh.modifiers.new("Bound", "SURFACE_DEFORM").target = cage
    cage.modifiers.new("Triangles", "TRIANGULATE").quad_method = "FIXED"
    with bpy.context.temp_override(object=mesh):
        bpy.ops.object.surfacedeform_bind(modifier="Bound")
    bpy.context.view_layer.update()
    armature.data.pose_position = "POSE"
    cage.hide_set(True)


def by_lattice(armature, mesh):
    cage = bpy.data.objects.new("Cage", bpy.data.lattices.new("Cage"))
    bpy.context.scene.collection.objects.link(cage)
    cage.data.points_u = 16
    for axis in "uvw":
        setattr(cage.data, f"interpolation_type_{axis}", "KEY_LINEAR")
    cage.matrix_world = Matrix.Translation((0.3, 0, 1)) @ Matrix.Diagonal((0.8, 0.2, 0.2, 1))
    cage.modifiers.new("Armature", "ARMATURE").object = armature
    cage.matrix_world @= Matrix.Diagonal((1 / np.ptp([p.co.x for p in cage.data.points]), 1, 1, 1))
    for name, side in (("link0", -1), ("link1", 1)):
        points = [row for row, point in enumerate(cage.data.points) if side * point.co.x > 0]
        cage.vertex_groups.new(name=name).add(points, 1, "REPLACE")
    mesh.modifiers.clear()
    mesh.modifiers.new("Lattice", "LATTICE").object = cage


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bind", [by_parent, by_envelopes, by_surface, by_lattice])
def test_any_skin_is_exported_as_a_skinned_mesh(scene, tmp_path, kind, bind):
    scene.frame_end, armature = 6, lookalikes.chain(2)
    bind(armature, meshes_of(armature)[0])
    write_keys(armature, 'pose.bones["link0"].location', [1, 6], [(0, 0, 0), (1, 2, 0)])
    bend = [Quaternion((1, 0, 0), angle) for angle in (0.1, 0.3)]
    write_keys(armature, 'pose.bones["link1"].rotation_quaternion', [1, 6], bend)
    physics_rig_of(armature)
    (shown,) = [obj for obj in scene.objects if obj.type == "MESH" and obj.visible_get()]
    points = np.array([scene.frame_set(frame) or vertices(shown) for frame in (1, 6)])
    assert gap(points[0], points[1]) > 2
    assert sinew.export(armature, tmp_path / f"out.{kind}") == []
    back = read_back(tmp_path / f"out.{kind}")
    first = bpy.context.scene.frame_start
    # A lattice shears what it bends, which no weights can.
    assert mismatch(skin(back, [first, first + 5]), points) < (
        0.005 if bind == by_lattice else 0.001
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_stretched_arm_whose_forearm_does_not_inherit_scale(scene, tmp_path, kind):
    scene.frame_end, armature = 6, lookalikes.chain(3)
    armature.data.bones["link1"].inherit_scale = "NONE"
    write_keys(armature, 'pose.bones["link0"].scale', [1, 6], [(1, 1, 1), (0.8, 1.5, 0.8)])
    armature.pose.bones["link1"].rotation_quaternion = Quaternion((1, 0, 0), 0.8)
    points = skin(physics_rig_of(armature), [1, 6])
    sinew.export(armature, tmp_path / f"out.{kind}")
    back = read_back(tmp_path / f"out.{kind}")
    first = bpy.context.scene.frame_start
    assert mismatch(skin(back, [first, first + 5]), points) < 0.001


@pytest.mark.parametrize("through", ["property", "helper"])
def test_a_corrective_that_reads_the_pose_indirectly_follows_each_take(scene, tmp_path, through):
    scene.frame_end, armature = 6, lookalikes.twisting_arm()
    armature.animation_data.action = None
    armature.pose.bones["link2"].rotation_quaternion = (1, 0, 0, 0)
    (mesh,) = meshes_of(armature)
    mesh.shape_key_add(name="Basis")
    armature["roll"] = 0.0

    def drive(curve, bone):
        variable = curve.driver.variables.new()
        curve.driver.type, target = "SUM", variable.targets[0]
        variable.type, target.id = "TRANSFORMS" if bone else "SINGLE_PROP", armature
        target.bone_target, target.data_path = bone, '["roll"]'
        target.transform_type, target.transform_space = "ROT_Y", "LOCAL_SPACE"

    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    helper = bones.new("helper")
    helper.head, helper.tail, helper.parent = (
        bones["link2"].head,
        bones["link2"].tail,
        bones["link0"],
    )
    bpy.ops.object.mode_set(mode="OBJECT")
    rule = armature.pose.bones["helper"].constraints.new("COPY_ROTATION")
    rule.target, rule.subtarget = armature, "link2"
    drive(armature.driver_add('["roll"]'), "link2")
    drive(mesh.shape_key_add(name="Twist").driver_add("value"), "helper" * (through == "helper"))
    rig = physics_rig_of(armature)
    for name, angle in (("Less", 0.2), ("More", 0.6)):
        for bone, turn in (("link1", 0), ("link2", angle)):
            path = f'pose.bones["{bone}"].rotation_quaternion'
            write_keys(rig, path, [1], [Quaternion((0, 1, 0), turn)])
        sinew.keep_take(armature, name)
    sinew.export(armature, tmp_path / "out.glb")
    played = shapes_in(tmp_path / "out.glb")
    assert played == pytest.approx({"Less": 0.2, "More": 0.6}, abs=0.002)


def shapes_in(path):
    """The last shape key's value at the end of each clip."""
    scene, found = open_file(Path(path)), {}
    armature = clips.choose_armature(scene, None)
    for name, action in clips.imported_clips(armature).items():
        clips.play_alone(armature, action)
        scene.frame_set(round(action.frame_range[1]))
        found[name] = bpy.data.shape_keys[0].key_blocks[-1].value
    return found


def winking(scene, by):
    """With the clips Bow, Turn and Wink, of 4, 5 and 6 frames. It is left winking."""
    armature = lookalikes.chain(2)
    (mesh,) = meshes_of(armature)
    mesh.shape_key_add(name="Basis")
    wink = mesh.shape_key_add(name="Wink")
    wink.data[0].co.z, armature["wink"] = 2, 0.0
    for last, name in enumerate(("Bow", "Turn", "Wink"), 4):
        assign(armature, None)
        bend = [Quaternion((1, 0, 0), angle) for angle in (0, 0.1 * last)]
        write_keys(armature, 'pose.bones["link1"].rotation_quaternion', [1, last], bend)
        action = armature.animation_data.action
        action.name, action.use_fake_user = name, True
    if by == "property":
        write_keys(armature, '["wink"]', [1, 6], [0, 1])
        driver = wink.driver_add("value").driver
        driver.type, target = "SUM", driver.variables.new().targets[0]
        target.id, target.data_path = armature, '["wink"]'
    else:
        if by == "slot":
            mesh.data.shape_keys.animation_data_create().action = action
        write_keys(mesh.data.shape_keys, 'key_blocks["Wink"].value', [1, 6], [0, 1])
    scene.frame_set(6)
    return armature


@pytest.mark.parametrize(
    "by", ["action", *(pytest.param(by, marks=SLOW) for by in ("slot", "property"))]
)
def test_each_action_has_its_own_shapes(scene, tmp_path, monkeypatch, by):
    monkeypatch.chdir(tmp_path)
    winking(scene, by)
    save("in.blend")
    run("bake in.blend --all-actions --one-file -o out.glb")
    assert shapes_in("out.glb") == pytest.approx({"Bow": 0, "Turn": 0, "Wink": 1}, abs=1e-4)


def bends_in(path):
    scene, found = open_file(Path(path)), {}
    armature = clips.choose_armature(scene, None)
    for name, action in clips.imported_clips(armature).items():
        clips.play_alone(armature, action)
        first, last = clips.clip_range(armature)
        found[name] = matrices(armature, ["link1"], range(first, last + 1))
    return found


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "options", ["--action Turn", pytest.param("--all-actions --one-file", marks=SLOW)]
)
def test_overwriting_the_input_keeps_its_other_clips(scene, tmp_path, monkeypatch, kind, options):
    monkeypatch.chdir(tmp_path)
    winking(scene, "slot")
    save("in.blend")
    run(f"bake in.blend --all-actions --one-file -o pack.{kind}")
    before, shapes = bends_in(f"pack.{kind}"), shapes_in(f"pack.{kind}")
    assert shapes == pytest.approx({"Bow": 0, "Turn": 0, "Wink": 1}, abs=1e-4)
    run(f"bake pack.{kind} {options} --overwrite-input")
    after = bends_in(f"pack.{kind}")
    assert list(after) == list(before) == ["Bow", "Turn", "Wink"]
    assert all(np.allclose(after[name], before[name], atol=0.002) for name in before)
    assert shapes_in(f"pack.{kind}") == pytest.approx(shapes, abs=1e-4)
    assert kind != "glb" or clips_in("pack.glb") == list(before)


def test_an_input_with_more_than_the_character_is_not_overwritten(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene.frame_end = 4
    lookalikes.spinner(2, 1.0)
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "in.glb"))
    before = Path("in.glb").read_bytes()
    with pytest.raises(AssertionError, match=r"Cube.*would be lost"):
        run("bake in.glb --overwrite-input")
    assert Path("in.glb").read_bytes() == before


def test_a_texture_from_a_glb_is_a_png_in_an_fbx(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene.frame_end = 3
    (mesh,) = meshes_of(lookalikes.spinner(2, 1.0))
    mesh.data.uv_layers.new()
    mesh.data.materials.append(material := bpy.data.materials.new("Skin"))
    material.use_nodes = True
    nodes = material.node_tree.nodes
    (texture := nodes.new("ShaderNodeTexImage")).image = bpy.data.images.new("freckles", 2, 2)
    material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs[0])
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "in.glb"))
    run("bake in.glb -o out.fbx")
    raw = Path("out.fbx").read_bytes()
    assert b"out.fbm/freckles.png" in raw and b"\x89PNG" in raw
    assert [image.filepath for image in bpy.data.images] == [""]
