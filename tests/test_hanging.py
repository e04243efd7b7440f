"""Whatever hangs on a character follows its result: in the viewport, in renders and in exports."""

import bpy
import lookalikes
import numpy as np
import pytest
from shots import baked, box, empty, floor, go_limp, inventory, key, person, play, rigid, wall

import sinew
from sinew.addon.scene import cast
from sinew.addon.scene.curves import channels_of

FRAMES = 20


def faller(action="stand", frames=FRAMES):
    hero = person(frames, action)
    floor()
    go_limp(hero, 2)
    return hero


def shown(original):
    """The one that is rendered: itself, or its copy."""
    objects = bpy.context.scene.objects
    (found,) = (o for o in objects if original in (o, o.sinew.source) and not o.hide_render)
    return found


def values(skin, name="Key"):
    scene, found = bpy.context.scene, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        keys = skin.data.shape_keys.evaluated_get(bpy.context.evaluated_depsgraph_get())
        found.append(keys.key_blocks[name].value)
    return np.array(found)


def shape_key(hero, name="Key"):
    skin = next(child for child in hero.children if child.type == "MESH")
    if not skin.data.shape_keys:
        skin.shape_key_add(name="Basis")
    block = skin.shape_key_add(name=name)
    block.slider_min, block.slider_max, block.value = -10, 10, 0
    return block


def drive(owner, path, by, bone=None, data_path=None, space="LOCAL_SPACE", kind="ROT_X"):
    driver = owner.driver_add(path).driver
    driver.type, variable = "SUM", driver.variables.new()
    target = variable.targets[0]
    if data_path:
        target.id_type, target.id, target.data_path = by.id_type, by, data_path
    else:
        variable.type = "TRANSFORMS"
        target.id, target.bone_target = by, bone
        target.transform_type, target.transform_space = kind, space


def on_bone(obj, hero, bone="head"):
    obj.parent, obj.parent_type, obj.parent_bone = hero, "BONE", bone
    return obj


def add(name, data):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def directly(block, hero):
    drive(block, "value", hero, "shin.L")


def by_its_channel(block, hero):
    for curves in channels_of(hero):
        for curve in [curve for curve in curves if "shin.L" in curve.data_path]:
            curves.remove(curve)
    hero.pose.bones["shin.L"].rotation_mode = "XYZ"
    drive(block, "value", hero, data_path='pose.bones["shin.L"].rotation_euler[0]')


def by_a_property(block, hero):
    hero.pose.bones["hips"]["knee"], hero.data["knee"] = 0.0, 0.0
    drive(hero.data, '["knee"]', hero, "shin.L", space="TRANSFORM_SPACE")
    drive(hero.pose.bones["hips"], '["knee"]', hero.data, data_path='["knee"]')
    drive(block, "value", hero, data_path='pose.bones["hips"]["knee"]')


def by_a_helper_bone(block, hero):
    bpy.context.view_layer.objects.active = hero
    bpy.ops.object.mode_set(mode="EDIT")
    made = hero.data.edit_bones.new("helper")
    made.head, made.tail, made.parent = (0, 0, 1), (0, 0, 1.1), hero.data.edit_bones["hips"]
    made.use_deform = False
    bpy.ops.object.mode_set(mode="OBJECT")
    tie = hero.pose.bones["helper"].constraints.new("COPY_ROTATION")
    tie.target, tie.subtarget, tie.target_space, tie.owner_space = hero, "shin.L", "LOCAL", "LOCAL"
    drive(block, "value", hero, "helper")


def by_another_shape_key(block, hero):
    directly(shape_key(hero, "First"), hero)
    drive(block, "value", block.id_data, data_path='key_blocks["First"].value')


def knee(rig):
    bends = []
    for frame in range(1, FRAMES + 1):
        bpy.context.scene.frame_set(frame)
        bends.append(rig.pose.bones["shin.L"].rotation_quaternion.to_euler().x)
    return np.array(bends)


@pytest.mark.parametrize(
    "wire", [directly, by_its_channel, by_a_property, by_a_helper_bone, by_another_shape_key]
)
def test_a_corrective_shape_key_answers_the_result(scene, wire):
    hero = faller()
    skin, before = hero.children[0], inventory()
    wire(shape_key(hero), hero)
    animated = values(skin)
    for _ in range(2):
        sinew.bake()
    bent = knee(hero.sinew.physics_rig)
    assert np.ptp(bent) > 0.5 and values(shown(skin)) == pytest.approx(bent, abs=0.02)
    hero.sinew.view = "ANIMATED"
    assert (values(shown(skin)) == animated).all()
    sinew.clear(hero)
    assert inventory() == before and (values(skin) == animated).all()


@pytest.mark.slow
def test_shape_keys_follow_takes_ghosts_and_exports(scene, tmp_path):
    hero = faller()
    skin = hero.children[0]
    by_a_property(shape_key(hero), hero)
    sinew.bake()
    bent, take = knee(hero.sinew.physics_rig), sinew.keep_take(hero)
    key(hero, "sinew.strength", {1: 1})
    sinew.bake()
    sinew.ghost_take(hero, take)
    assert np.ptp(values(shown(skin))) < 0.01
    assert values(scene.objects[f"{skin.name} Ghost"]) == pytest.approx(bent, abs=0.02)
    sinew.ghost_take(hero, None)
    sinew.show_take(hero, take)
    assert values(shown(skin)) == pytest.approx(bent, abs=0.02)
    sinew.export(hero, tmp_path / "hero.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps, bpy.context.scene.frame_start = 30, 0
    bpy.context.scene.frame_end = FRAMES - 1
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "hero.glb"))
    assert [obj.name for obj in bpy.data.objects if obj.pose] == ["Mannequin"]
    (imported,) = (obj for obj in bpy.data.objects if getattr(obj.data, "shape_keys", None))
    imported.data.shape_keys.key_blocks["Key"].slider_max = 10
    imported.data.shape_keys.key_blocks["Key"].slider_min = -10
    assert values(imported) == pytest.approx(bent, abs=0.02)


@pytest.mark.slow
def test_a_full_copy_of_the_scene_has_its_own_followers(scene):
    hero = faller()
    by_a_property(shape_key(hero), hero)
    skin, scene.camera = hero.children[0], on_bone(add("Eye", bpy.data.cameras.new("")), hero)
    sinew.bake()
    bent = knee(hero.sinew.physics_rig)
    bpy.ops.scene.new(type="FULL_COPY")
    (twin,) = cast.characters(bpy.context.scene)
    key(twin, "sinew.strength", {1: 1})
    sinew.bake()
    assert bpy.context.scene.camera.parent == twin.sinew.physics_rig and not sinew.list_takes(twin)
    assert np.ptp(values(shown(next(o for o in twin.children if o.type == "MESH")))) < 0.01
    bpy.context.window.scene = scene
    assert values(shown(skin)) == pytest.approx(bent, abs=0.02)


@pytest.mark.slow
def test_what_hangs_on_a_linked_character_follows_after_reopening(scene, tmp_path):
    hero, character = person(FRAMES), bpy.data.collections.new("Character")
    by_a_helper_bone(shape_key(hero), hero)
    on_bone(add("Eye", bpy.data.cameras.new("")), hero)
    sinew.clear(hero)
    for obj in (hero, *hero.children):
        character.objects.link(obj)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {character})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.collections = ["Character"]
    scene, (linked,) = bpy.context.scene, wanted.collections
    scene.collection.children.link(linked)
    own = linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if linked in scene.collection.children[:]:
        scene.collection.children.unlink(linked)
    scene.frame_end, scene.camera, hero = FRAMES, own.objects["Eye"], own.objects["Mannequin"]
    floor()
    sinew.setup(hero, reflexes=False)
    hero.sinew.strength = 0
    sinew.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    scene = bpy.context.scene
    (hero,) = cast.characters(scene)
    for _ in range(2):
        bent, skin = knee(hero.sinew.physics_rig), scene.objects["Mannequin Skin"]
        assert np.ptp(bent) > 0.5 and values(shown(skin)) == pytest.approx(bent, abs=0.02)
        assert scene.camera.parent == hero.sinew.physics_rig and not scene.sinew.takes
        sinew.bake()
    sinew.clear(hero)
    assert scene.camera.parent == hero


def test_a_slider_of_the_rig_needs_no_bake_and_no_second_mesh(scene):
    hero = faller(frames=3)
    hero["smile"], skin = 0.0, hero.children[0]
    drive(shape_key(hero), "value", hero, data_path='["smile"]')
    sinew.bake()
    hero["smile"] = 0.5
    assert shown(skin).data == skin.data and values(shown(skin)) == pytest.approx(0.5)


@pytest.mark.slow
@pytest.mark.parametrize("through", ["keys", "strip", "property"])
def test_the_shape_keys_of_the_clip_wait_while_it_has_halted(scene, through):
    hero = person(70, "walk")
    floor(), wall(-1.2)
    hero.sinew.reflexes, skin, block = True, hero.children[0], shape_key(hero)
    if through == "property":
        hero["clock"] = 0.0
        key(hero, '["clock"]', {1: 0, 70: 6.9})
        drive(block, "value", hero, data_path='["clock"]')
    else:
        key(block.id_data, block.path_from_id("value"), {1: 0, 70: 6.9})
    if through == "strip":
        animation = block.id_data.animation_data
        animation.nla_tracks.new().strips.new("Clock", 1, animation.action)
        animation.action = None
    assert "halted" in [moment.kind for moment in sinew.bake().story]
    clock = values(shown(skin))
    assert clock[:5] == pytest.approx(np.arange(5) / 10, abs=1e-4)
    assert np.ptp(clock[-8:]) == 0 and clock[-1] < 6


@pytest.mark.parametrize("kind", ["camera", "light", "field", "collider"])
def test_what_hangs_on_the_head_is_shown_on_the_simulated_head(scene, kind):
    hero = faller()
    mount = on_bone(empty("Mount"), hero)
    if kind == "collider":
        obj = box((0, 0, 0), (0.1, 0.1, 0.1), "Helmet")
    elif kind == "field":
        bpy.ops.object.effector_add(type="WIND")
        obj = bpy.context.object
        obj.field.strength = 0
    else:
        obj = add(
            kind, bpy.data.cameras.new("") if kind == "camera" else bpy.data.lights.new("", "SUN")
        )
    obj.parent, obj.location = mount, (0, 0, 0)
    if kind == "camera":
        scene.camera = scene.timeline_markers.new("Cut", frame=5).camera = obj
    before = inventory()
    for _ in range(2):
        sinew.bake()
    head = play(hero.sinew.physics_rig)
    tip = head.head("head") + head.axis("head") * hero.data.bones["head"].length
    assert play(shown(obj)).head("") == pytest.approx(tip, abs=1e-4) and np.ptp(tip[:, 2]) > 0.5
    assert shown(obj).visible_get() and not obj.visible_get()
    assert obj.hide_viewport == (kind == "field") and len(cast.fields(scene)) == (kind == "field")
    for view in ("ANIMATED", "SIMULATED") if kind == "camera" else ():
        hero.sinew.view = view
        assert scene.camera == scene.timeline_markers[0].camera == shown(obj)
    sinew.clear(hero)
    assert obj.visible_get() and obj.parent == mount and scene.camera in (None, obj)
    assert inventory() == before and (scene.camera is None) == (kind != "camera")


def test_a_camera_on_one_character_that_watches_another_follows_both(scene):
    hero, other = faller(), person(FRAMES, name="Another", at=(3, 0, 0))
    go_limp(other, 2)
    camera = scene.camera = on_bone(add("Camera", bpy.data.cameras.new("")), hero)
    track = camera.constraints.new("DAMPED_TRACK")
    track.target, track.subtarget, camera.data.dof.focus_object = other, "head", other
    sinew.bake()
    assert scene.camera == shown(camera) and scene.camera.parent == hero.sinew.physics_rig
    seen = scene.camera.constraints[0].target, scene.camera.data.dof.focus_object
    assert set(seen) == {other.sinew.physics_rig} and camera.data.dof.focus_object == other


def test_a_collider_on_a_prop_stops_things_where_it_is_shown(scene):
    scene.frame_end = 30
    floor()
    cart = box((-0.2, -0.2, 0.5), (0.2, 0.2, 0.9), "Cart", is_prop=True)
    shelf = box((1, -0.5, 0.1), (2, 0.5, 0.2), "Shelf")
    shelf.parent = cart
    ball = box((1.4, -0.1, 1.5), (1.6, 0.1, 1.7), "Ball", is_prop=True)
    sinew.bake()
    top = play(shown(shelf)).head("")[-1, 2] + 0.05
    assert top == pytest.approx(0.4, abs=0.01)
    assert play(ball.sinew.physics_rig).head("")[-1, 2] == pytest.approx(top + 0.1, abs=0.01)


@pytest.mark.parametrize("is_own", [False, True])
def test_a_blast_goes_off_where_its_grenade_has_got_to(scene, is_own):
    scene.frame_end = 30
    floor()
    grenade = box((0, 0, 1), (0.1, 0.1, 1.1), "Grenade", is_prop=True)
    key(grenade, "location", {1: (0, 0, 1), 2: (0.15, 0, 1)})
    near, far = (
        rigid(box((x, 0.5, 0), (x + 0.2, 0.7, 0.2), "Crate", is_prop=True)) for x in (3.3, 0)
    )
    blast = grenade if is_own else empty("Blast")
    blast.parent = None if is_own else grenade
    own = blast.sinew.blast
    own.is_blast, own.frame, own.radius, own.speed = True, 17, 1.5, 6
    assert not sinew.bake().warnings
    at = play(grenade.sinew.physics_rig).head("")[16]
    moves = [np.ptp(play(crate.sinew.physics_rig).head(""), axis=0).max() for crate in (near, far)]
    assert at[0] > 3 and moves[0] > 0.3 and moves[1] < 0.01


def test_a_hand_that_is_pinned_to_a_falling_prop_goes_with_it(scene):
    hero = person(FRAMES)
    box((1, -1, 0), (2, 1, 0.5), "Table")
    crate = box((1.4, 0, 0.8), (1.6, 0.2, 1), "Crate", is_prop=True)
    handle = empty("Handle")
    handle.parent = crate
    sinew.set_bones(hero, "hand.L", mode="PINNED", pin_target=handle)
    heights = baked(hero).head("hand.L")[:, 2]
    assert heights[0] - heights[-1] == pytest.approx(0.3, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("bone", ["DEF-shin.L", "ORG-shin.L"])
def test_a_corrective_on_rigify_shows_what_it_does_after_apply(scene, bone):
    scene.frame_end = FRAMES
    hero = lookalikes.rigify()
    skin, driver = hero.children[0], shape_key(hero).driver_add("value").driver
    driver.type, variable = "SUM", driver.variables.new()
    variable.type = "ROTATION_DIFF"
    for target, name in zip(variable.targets, (bone, "ORG-thigh.L"), strict=True):
        target.id, target.bone_target = hero, name
    floor()
    sinew.setup(hero, reflexes=False)
    go_limp(hero, 2)
    sinew.bake()
    animated, simulated = values(skin), values(shown(skin))
    sinew.apply(hero)
    assert values(skin) == pytest.approx(simulated, abs=0.05)
    assert np.abs(simulated - animated).max() > 0.5


@pytest.mark.parametrize("has_own_mesh", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_modifiers_and_materials_of_the_result_stay(scene, has_own_mesh):
    hero = faller(frames=3)
    skin = hero.children[0]
    crate = box((2, 0, 0), (3, 1, 1), "Crate", is_prop=True)
    crate.data.materials.append(None)
    if has_own_mesh:
        directly(shape_key(hero), hero)
    skin.modifiers.new("Smooth", "SMOOTH")
    sinew.bake()
    red = bpy.data.materials.new("Red")
    for obj in (shown(skin), shown(crate)):
        obj.modifiers.new("Thick", "SOLIDIFY").thickness = 0.25
        obj.modifiers.new("Collision", "COLLISION")
        obj.collision.damping = 0.75
        obj.material_slots[0].link = "DATA" if has_own_mesh else "OBJECT"
        obj.material_slots[0].material = red
    shown(skin).location.x = 0.5
    for factor in (0.25, 0.75):
        skin.modifiers["Smooth"].factor = factor
        sinew.bake()
        for obj in (shown(skin), shown(crate)):
            assert obj.modifiers.keys()[-2:] == ["Thick", "Collision"]
            assert (obj.modifiers["Thick"].thickness, obj.collision.damping) == (0.25, 0.75)
            assert obj.material_slots[0].material == red
        assert shown(skin).modifiers["Smooth"].factor == factor and shown(skin).location.x == 0.5
    assert len(skin.modifiers) == 2 and not sinew.list_takes(hero)
    shown(skin).modifiers.remove(shown(skin).modifiers["Thick"])
    shown(skin).data.vertices[0].co.x = 7
    sinew.bake()
    assert "Thick" not in shown(skin).modifiers and shown(skin).data.vertices[0].co.x == 7


def test_animation_that_is_added_to_what_follows_the_result_stays(scene):
    hero = faller(frames=4)
    skin, lamp = hero.children[0], on_bone(add("Lamp", bpy.data.lights.new("", "POINT")), hero)
    directly(shape_key(hero), hero)
    shape_key(hero, "Smile"), shape_key(hero, "Frown")
    sinew.bake()
    keys, glow = shown(skin).data.shape_keys, shown(lamp)
    key(keys, 'key_blocks["Smile"].value', {1: 0, 4: 0.75})
    keys.key_blocks["Frown"].value = 0.5
    key(glow, "location", {1: (0, 0, 0), 3: (2, 0, 0)})
    glow.animation_data.nla_tracks.new().strips.new("Drift", 2, glow.animation_data.action)
    glow.animation_data.action = None
    glow.driver_add("scale", 0).driver.expression = "frame"
    drift = play(glow).matrices
    for _ in range(2):
        sinew.bake()
        assert values(shown(skin), "Smile") == pytest.approx([0, 0.25, 0.5, 0.75], abs=1e-5)
        assert values(shown(skin), "Frown") == pytest.approx(0.5)
        assert play(shown(lamp)).matrices == pytest.approx(drift)
    skin.data.vertices[0].co.x = 3
    sinew.bake()
    assert shown(skin).data.vertices[0].co.x == 3
