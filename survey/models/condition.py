"""What a study compares."""

from django.db import models

from survey.models.study import Study

# The key of the condition that every other is compared with.
HUMAN = "human"


class Condition(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions")
    key = models.SlugField()
    planned_games = models.PositiveSmallIntegerField(default=5)
    order = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["order", "id"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="condition_key")]

    def __str__(self) -> str:
        return self.key
