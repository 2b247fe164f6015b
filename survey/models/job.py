"""Work that is too slow for a web request."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from survey.models.study import Study


class Job(models.Model):
    class Kind(models.TextChoices):
        IMPORT = "import", _("Read games")
        GENERATE = "generate", _("Generate games")
        TRAIN = "train", _("Train weights")
        STRENGTH = "strength", _("Measure strength")
        LIKENESS = "likeness", _("Measure likeness")
        CALIBRATE = "calibrate", _("Calibrate a player")
        BUILD = "build", _("Build the study")

    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    ACTIVE = (State.QUEUED, State.RUNNING)

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=10, choices=Kind)
    # What it works on, such as a file's name or a player.
    subject = models.TextField(blank=True)
    parameters = models.JSONField(default=dict)
    # The language of whoever asked, for its messages.
    language = models.CharField(max_length=10, default="en")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    done = models.PositiveIntegerField(default=0)
    # Null while unknown.
    total = models.PositiveIntegerField(null=True, blank=True)
    result = models.JSONField(default=dict, blank=True)
    error = models.TextField(blank=True)

    # Counts the claims. Only the worker that holds the latest one may write.
    attempt = models.PositiveSmallIntegerField(default=0)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.get_kind_display(), self.subject)))

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE
