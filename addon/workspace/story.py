"""The last bake's report, for the sidebar and the timeline."""

import json
from functools import lru_cache
from itertools import groupby

from bpy.types import Scene

from .. import settings
from ..ragdoll.report.report import Moment, Report
from ..translations import retell

_OURS = "\N{BULLET} "  # begins the name of each marker that `mark` made


def report_of(scene: Scene) -> Report | None:
    return _parsed(settings.of(scene).report)


def caption(report: Report, moment: Moment) -> str:
    """The translated caption of `moment`, with its character's name if the story has several."""
    is_alone = all(each.object == moment.object for each in report.story)
    return retell(moment.caption) if is_alone else f"{moment.object}: {retell(moment.caption)}"


def mark(scene: Scene) -> int:
    """Add a timeline marker on each frame of the story. Returns how many that is."""
    markers, report = scene.timeline_markers, report_of(scene) or Report()
    for marker in [each for each in markers if each.name.startswith(_OURS) and not each.camera]:
        markers.remove(marker)
    for frame, moments in groupby(report.story, lambda moment: moment.frame or 0):
        name = _OURS + ", ".join(caption(report, moment) for moment in moments)
        markers.new(name, frame=frame).select = False
    return len({moment.frame for moment in report.story})


@lru_cache(maxsize=1)
def _parsed(stored: str) -> Report | None:
    try:
        return Report.from_dict(json.loads(stored))
    except (ValueError, KeyError, TypeError):  # none yet, or a newer Sinew's
        return None
