"""What a researcher should be told of a build, besides the checks that any draft gets."""

from django.utils.translation import gettext as _

from survey.domain.building import sizing
from survey.domain.building.sizing import Size
from survey.domain.building.steps import recipe_of
from survey.models import Job


def size_of(job: Job) -> Size | None:
    """None until the people's games have been drawn."""
    return Size(**job.result["size"]) if "size" in job.result else None


def shortfall(job: Job) -> str:
    """Why the design is smaller than it was to be; empty if it is not."""
    size = size_of(job)
    if size is None or size.games >= size.wanted:
        return ""
    told = _(
        "The people's games allow only %(games)d games a condition, not %(wanted)d, so this is "
        "the largest design that they support."
    ) % vars(size)
    criteria = sizing.filter_for(job.study, recipe_of(job))
    return f"{told} {sizing.why_so_few(job.study, criteria, size.wanted)}"


def out_of_reach(job: Job) -> list[str]:
    return [
        _("No setting makes a player lose as much as these people. The nearest, %s, is used.")
        % result["name"]
        for result in job.result.get("calibrated", {}).values()
        if not result["reached"]
    ]


def calibrations(job: Job) -> list[str]:
    """The settings that were found, and how sure each is."""
    return [
        _("Calibrated to %(name)s (95%% interval: %(low)g to %(high)g; %(positions)d positions).")
        % result
        for result in job.result.get("calibrated", {}).values()
        if result["reached"]
    ]
