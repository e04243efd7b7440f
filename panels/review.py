"""The problems found before a bake, and the report after it."""

import math

from bpy.types import UILayout

from ..addon.ragdoll.report.report import Finding
from ..addon.translations import retell, say
from ..addon.workspace import live, story, survey
from ..addon.workspace.typed import Context
from .base import Sidebar, button, hint, paragraph

_MOST = 12  # problems in the list
_MOMENTS = 40  # of a story
_FRAME_WIDTH = 2.0  # of the button that leads to a moment, in Blender's units of 20 pixels


class SINEW_PT_problems(Sidebar):
    bl_label = "Problems"
    bl_ui_units_x = 14  # as a popover
    bl_options = set()

    @classmethod
    def shows(cls, context: Context) -> bool:
        return live.has_cast(context.scene) and bool(survey.request(context.scene).problems)

    def fill(self, layout: UILayout, context: Context) -> None:
        problems = survey.request(context.scene).problems
        width = 300 if self.is_popover else math.inf
        for problem in problems[:_MOST]:
            box = layout.box()
            paragraph(box, context, retell(problem.text), "ERROR", width)
            row, owner = box.row(align=True), problem.object or 0
            if problem.remedy:
                button(row, "sinew.fix", text=problem.remedy, problem=problem.text, owner=owner)
            if owner:
                label = "" if problem.remedy else say("Select")
                place = {"owner": owner, "bone": problem.bone, "frame": context.scene.frame_current}
                button(row, "sinew.jump", "RESTRICT_SELECT_OFF", label, False, **place)
        if len(problems) > _MOST:
            paragraph(layout, context, say("And {count} more", count=len(problems) - _MOST))


class SINEW_PT_report(Sidebar):
    bl_label = "Report"
    bl_options = set()

    @classmethod
    def shows(cls, context: Context) -> bool:
        return story.report_of(context.scene) is not None

    def fill(self, layout: UILayout, context: Context) -> None:
        report = story.report_of(context.scene)
        assert report
        if not report.findings:
            paragraph(layout, context, say("Nothing touches it: it is as animated"))
        column = layout.column()
        for moment in report.story[:_MOMENTS]:
            _line(column, context, moment, story.caption(report, moment))
        if (more := len(report.story) - _MOMENTS) > 0:
            paragraph(layout, context, say("And {count} more", count=more))
        for finding in report.remarks:
            _line(column, context, finding, retell(finding.text))
        for finding in report.warnings:
            warning = column.column()
            warning.alert = True
            _line(warning, context, finding, retell(finding.text))
        row = layout.row(align=True)
        row.operator("sinew.mark_story")
        row.operator("sinew.show_curves")
        hint(layout, say("Baked in {seconds:.1f} s", seconds=sum(report.seconds.values())))


def _line(layout: UILayout, context: Context, finding: Finding, text: str) -> None:
    """With a button that goes to its frame, its object and its bone."""
    # A report is plain data, which knows objects only by the names that they had.
    obj, frame = context.scene.objects.get(finding.object), finding.frame
    row = layout.row()
    cell = row.column()
    cell.ui_units_x, cell.scale_y = _FRAME_WIDTH, 0.8
    place = {"owner": obj.session_uid if obj else 0, "bone": finding.bone}
    if frame is not None:
        button(cell, "sinew.jump", "NONE", str(frame), False, frame=frame, **place)
    elif obj:
        now = context.scene.frame_current
        button(cell, "sinew.jump", "RESTRICT_SELECT_OFF", "", False, frame=now, **place)
    paragraph(row, context, text, indent=20 * _FRAME_WIDTH)


CLASSES = (SINEW_PT_problems, SINEW_PT_report)
