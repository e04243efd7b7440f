"""Runs inside Blender: a shot to work on, and ways to look at it."""

from importlib import import_module

import bpy
import numpy
from mathutils import Euler

PACKAGE = "bl_ext.user_default.sinew"
WALL_Y = -2.0


def part(name):
    return import_module(f"{PACKAGE}.{name}")


def scene():
    return bpy.context.window_manager.windows[0].scene


def runner():
    return bpy.data.objects["Runner"]


def build(frames=45):
    """A runner who is not set up, and a wall in the way."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    stage, here = part("addon.demos.stage"), bpy.context.scene
    stage.begin(here, frames)
    stage.add_collider(
        here, "Wall", part("addon.demos.meshes").box((3, 0.2, 2.2)), at=(0, WALL_Y - 0.1, 1.1)
    )
    armature = part("addon.demos.mannequin").build_mannequin(here, "Runner")
    part("addon.demos.motion").run(armature, frames)
    bpy.context.view_layer.objects.active = armature
    armature.select_set(True)


def result():
    """A number that tells one bake's result from another's; None without one."""
    rig = runner().sinew.physics_rig
    curves = part("addon.scene.curves").curves_of(rig) if rig else ()
    return sum(key.co.y for curve in curves for key in curve.keyframe_points) if rig else None


def farthest():
    """How far along -Y the result's bones are on the last frame."""
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    rig = runner().sinew.physics_rig
    bodies = (bone for bone in rig.pose.bones if runner().pose.bones[bone.name].sinew.is_body)
    return min((rig.matrix_world @ bone.head).y for bone in bodies)


def is_baking():
    return part("addon.workspace.background").RunningBake.running is not None


def is_idle():
    timers = (part("addon.workspace.live").tick, part("addon.workspace.survey").tick)
    timers += (part("addon.workspace.live").finish_step, part("addon.workspace.focus").tick)
    return not (is_baking() or any(map(bpy.app.timers.is_registered, timers)))


def hinges():
    return [
        bone for bone in runner().pose.bones if bone.sinew.is_body and bone.sinew.joint == "HINGE"
    ]


def census():
    kinds = ("objects", "scenes", "actions", "armatures", "meshes")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def handlers():
    events = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    return [h.__name__ for e in events if isinstance(e, list) for h in e if PACKAGE in h.__module__]


def show_only(*labels):
    """These panels, or all, unfolded. Python cannot unfold one that this file has drawn folded."""
    panels = [each for module in part("panels").MODULES for each in module.CLASSES]
    panels = [each for each in panels if issubclass(each, bpy.types.Panel)]
    for panel in reversed(panels):
        if panel.is_registered:
            bpy.utils.unregister_class(panel)
    for panel in panels:
        is_shown = not labels or panel.bl_label in labels
        if is_shown or (panel.bl_label == "Problems" and "Sinew" in labels):  # its header needs it
            panel.bl_options = set()
            bpy.utils.register_class(panel)


def editor(kind):
    areas = bpy.context.window_manager.windows[0].screen.areas
    return next((area for area in areas if area.ui_type == kind), None)


def untranslated(locale):
    """The entries of the catalog that do not come out as written, as a label or as a message."""
    words = part("addon.translations")
    wrong = []
    for english, translation in words.catalogs()[locale].items():
        names = [field[1] or str(n) for n, field in enumerate(words.FIELD.finditer(english))]
        values = (f"<{name}>" for name in names)
        message = words.FIELD.sub(lambda _, values=values: next(values), english)
        label = bpy.app.translations.pgettext_iface(english, words.CONTEXT)
        told = words.FIELD.sub(r"<\1>", translation)
        tip = bpy.app.translations.pgettext_tip(english)
        if label != translation or words.retell(message) != told or tip == english:
            wrong.append(english)
    return wrong


def speak(language):
    own = bpy.context.preferences.view
    own.language = language
    own.use_translate_interface = own.use_translate_tooltips = own.use_translate_reports = True


def select(name):
    part("addon.workspace.selection").activate(bpy.context, scene().objects[name])


def pose(*bones):
    bpy.ops.object.mode_set(mode="POSE")
    part("addon.workspace.selection").select_bones(runner(), bones)


def look_from_the_side(view, target, distance):
    view.view_rotation = Euler((1.45, 0, 1.75)).to_quaternion()
    view.view_location, view.view_distance = target, distance


def look_at_bone(view, name, distance):
    rig = runner().sinew.physics_rig
    view.view_perspective = "PERSP"
    look_from_the_side(view, rig.matrix_world @ rig.pose.bones[name].tail, distance)


def tidy_viewport(space):
    space.overlay.show_floor = space.overlay.show_axis_x = space.overlay.show_axis_y = False
    space.overlay.show_extras = space.overlay.show_relationship_lines = False


def on_limb(name, armature="Runner"):
    """The middle of a bone that is shown."""
    rig = part("addon.workspace.joints").shown_rig(bpy.data.objects[armature])
    return (rig.matrix_world @ rig.pose.bones[name].center)[:]


def selected_bodies():
    return [bone.name for bone in part("addon.workspace.selection").selected_bones(runner())]


def story():
    told = part("addon.workspace.story").report_of(scene()).story
    return [moment.caption for moment in told]


def import_a_character(frames):
    """A standing figure from a glTF file, with a crate behind it."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.actions])
    stage, here = part("addon.demos.stage"), bpy.context.scene
    stage.begin(here, frames)
    part("addon.demos.motion").stand(
        part("addon.demos.mannequin").build_mannequin(here, "Runner"), 30
    )
    bpy.ops.export_scene.gltf(filepath="figure.glb", export_frame_range=False)
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.actions])
    bpy.ops.mesh.primitive_cube_add(size=0.4, location=(0, 0.8, 0.2), scale=(4, 1, 1))
    bpy.ops.import_scene.gltf(filepath="figure.glb")


def handle(setting):
    shown = part("addon.workspace.handles").of_active_bone(bpy.context)
    return next(each for each in shown if each.setting == setting)


def pixel(point):
    return part("operators.drag").on_screen(bpy.context, numpy.array(point)).tolist()
