"""The problems found before a bake, and the report after it."""

import json
import math
from functools import lru_cache
from typing import Any

from ..addon.ragdoll.report.report import Report
from ..addon.translations import retell, say
from ..addon.workspace import live, survey
from .base import Sidebar, paragraph

_MOST = 12  # entries in a list


class SINEW_PT_problems(Sidebar):
    bl_label = "Problems"
    bl_order = 48  # below the fields, which would jump as problems come and go
    bl_ui_units_x = 14  # as a popover
    bl_options = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return live.has_cast(context.scene) and bool(survey.request(context.scene))

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        problems = survey.request(context.scene)
        width = 300 if self.is_popover else math.inf
        for problem in problems[:_MOST]:
            box = layout.box()
            paragraph(box, context, retell(problem.text), "ERROR", width)
            row = box.row(align=True)
            if problem.remedy:
                fix = row.operator("sinew.fix", text=problem.remedy, translate=False)
                fix.problem, fix.owner = problem.text, problem.object or 0
            if problem.object:
                label = "" if problem.remedy else say("Select")
                jump = row.operator("sinew.jump", text=label, icon="RESTRICT_SELECT_OFF")
                jump.owner, jump.bone = problem.object, problem.bone
                jump.frame = context.scene.frame_current
        if len(problems) > _MOST:
            paragraph(layout, context, say("And {count} more", count=len(problems) - _MOST))


@lru_cache(maxsize=1)
def _parsed(stored: str) -> Report | None:
    try:
        return Report.from_dict(json.loads(stored))
    except (ValueError, KeyError, TypeError):  # none yet, or a newer Sinew's
        return None


class SINEW_PT_report(Sidebar):
    bl_label = "Report"
    bl_order = 50

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _parsed(context.scene.sinew.report) is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        scene, report = context.scene, _parsed(context.scene.sinew.report) or Report()
        for finding in report.findings:
            box = layout.box()
            icon = "ERROR" if finding in report.warnings else "NONE"
            paragraph(box, context, retell(finding.text), icon)
            # A report is plain data, which knows objects only by the names that they had.
            obj, has_frame = scene.objects.get(finding.object), finding.frame is not None
            if obj or has_frame:
                label = (
                    say("Go to Frame {frame}", frame=finding.frame) if has_frame else say("Select")
                )
                jump = box.operator("sinew.jump", text=label, translate=False)
                jump.owner, jump.bone = obj.session_uid if obj else 0, finding.bone
                jump.frame = finding.frame if has_frame else scene.frame_current
        layout.operator("sinew.show_curves", icon="GRAPH")
        paragraph(
            layout, context, say("Baked in {seconds:.1f} s", seconds=sum(report.seconds.values()))
        )


CLASSES = (SINEW_PT_problems, SINEW_PT_report)
