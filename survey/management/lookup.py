"""The study that a command names."""

from django.core.management.base import CommandError

from survey.models import Study


def find_study(slug: str) -> Study:
    study = Study.objects.filter(slug=slug).first()
    if study is None:
        known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True))
        raise CommandError(f"There is no study “{slug}”. The studies are: {known or 'none yet'}.")
    return study
