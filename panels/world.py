"""Colliders and props."""

from bpy.types import Object, UILayout

from ..addon import settings
from ..addon.scene import cast
from ..addon.scene.read.scenery import may_deform
from ..addon.solvers.abilities import why_not
from ..addon.translations import say
from ..addon.workspace import selection, survey
from ..addon.workspace.typed import Context
from .base import Sidebar, mass_field, paragraph, switches, wide


class SINEW_PT_world(Sidebar):
    bl_label = "Colliders and Props"
    has_keys = True
    bl_options = set()

    def fill(self, layout: UILayout, context: Context) -> None:
        obj = selection.subject(context)
        if obj and cast.has_surface(obj) and not selection.armature(context):
            self._draw_object(layout, context, obj)
        elif not survey.request(context.scene).colliders:
            paragraph(layout, context, say("Select the meshes that are in the way"))
        row = layout.row(align=True)
        row.operator("sinew.mark_colliders")
        row.operator("sinew.add_floor")

    @staticmethod
    def _draw_object(layout: UILayout, context: Context, obj: Object) -> None:
        own = settings.of(obj)
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        row = wide(layout)
        row.prop(own, "is_collider")
        if obj.type in cast.GEOMETRY:
            row.prop(own, "is_prop")
        if own.is_prop and obj.rigid_body:
            paragraph(
                layout, context, say("Its Rigid Body settings give mass and friction"), "INFO"
            )
        elif own.is_prop or own.is_collider:
            layout.prop(own, "friction")
            if own.is_prop:
                mass_field(layout, context, obj)
            else:
                switches(layout, own, "trips")
        if own.is_prop:
            switches(layout, own, "keeps_animation")
        if own.is_prop and own.keeps_animation:
            layout.prop(own, "free_from")
        if own.is_prop:
            layout.prop(own, "ignore")
        reason = why_not(settings.of(context.scene).solver, "DEFORMING_COLLIDERS")
        if reason and own.is_collider and may_deform(obj):
            paragraph(layout, context, say(reason), "INFO")


class SINEW_PT_collections(Sidebar):
    bl_label = "Collider Collections"
    bl_parent_id = "SINEW_PT_world"

    def fill(self, layout: UILayout, context: Context) -> None:
        collections = dict.fromkeys(context.scene.collection.children_recursive)
        if not collections:
            paragraph(layout, context, say("The scene has no collections"))
        for collection in collections:
            own, column = settings.of(collection), layout.column()
            wide(column).prop(own, "is_collider", text=collection.name, translate=False)
            if own.is_collider:
                column.prop(own, "friction")


CLASSES = (SINEW_PT_world, SINEW_PT_collections)
