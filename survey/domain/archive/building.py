"""From rows to a new study."""

import secrets
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, Self

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Model
from django.utils import timezone

from survey.domain.archive.dumping import Row
from survey.domain.archive.schema import STUDY, Table
from survey.models import Study

BATCH = 250
# No short name can start so. The time at which building began comes next.
UNFINISHED = "~"
ABANDONED_AFTER = timedelta(days=1)


class StudyBuilder:
    """Writes a study in short transactions, so that participants elsewhere never wait long.

    Until `finish` the study has no owner and a random name, so nobody can reach it.
    If the block raises, it is deleted; if the process is killed, a later builder deletes it.
    """

    study: Study

    def __init__(self) -> None:
        self._ids: dict[type[Model], list[int]] = defaultdict(list)

    def __enter__(self) -> Self:
        cutoff = _unfinished_slug(timezone.now() - ABANDONED_AFTER)
        Study.objects.filter(slug__startswith=UNFINISHED, slug__lt=cutoff).delete()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            Study.objects.filter(pk__in=self._ids[Study]).delete()

    def count(self, model: type[Model]) -> int:
        return len(self._ids[model])

    def add(self, table: Table, rows: Iterable[Row]) -> None:
        remaining = iter(rows)
        while batch := list(islice(remaining, BATCH)):
            self._store(table, batch)

    @transaction.atomic
    def finish(self, slug: str, owner: User | None, **fields: Any) -> Study:
        if self.study.is_draft:
            fields["created_at"] = timezone.now()
        Study.objects.filter(pk=self.study.pk).update(slug=slug, **fields)
        if owner:
            self.study.owners.add(owner)
        self.study.refresh_from_db()
        return self.study

    def _store(self, table: Table, rows: list[Row]) -> None:
        manager = table.model._default_manager
        instances = [self._instance(table, row) for row in rows]
        # Inserting stamps these fields with the present time.
        stamped = [
            name
            for name, field in table.fields.items()
            if getattr(field, "auto_now", False) or getattr(field, "auto_now_add", False)
        ]
        with transaction.atomic():
            manager.bulk_create(instances)
            for name in stamped:
                for instance, row in zip(instances, rows, strict=True):
                    setattr(instance, name, row[name])
            if stamped:
                manager.bulk_update(instances, stamped)
        self._ids[table.model].extend(instance.pk for instance in instances)

    def _instance(self, table: Table, row: Row) -> Model:
        if table is STUDY:
            self.study = Study(**row | {"slug": _unfinished_slug(timezone.now())})
            return self.study
        values: Row = {"study": self.study} if table.study == "study" else {}
        for name, value in row.items():
            field = table.fields[name]
            if isinstance(field.related_model, type) and value is not None:
                value = self._ids[field.related_model][value - 1]
            values[field.attname] = value
        return table.model(**values)


def _unfinished_slug(began: datetime) -> str:
    return f"{UNFINISHED}{began:%Y%m%d%H%M}-{secrets.token_hex(8)}"
