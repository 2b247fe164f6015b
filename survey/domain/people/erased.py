"""Knowing an erased person again, from nothing but keyed hashes.

The key is the installation's secret, which is in neither the database nor an archive.
"""

import unicodedata

from django.utils.crypto import salted_hmac

from survey.models import ErasedPerson, LogEntry, Participant, Study


def remember(participant: Participant) -> None:
    """Call it before their row is emptied. It also takes what was said of them out of the log."""
    study, label = participant.study, participant.label
    name, email = participant.invitation_name, participant.invitation_email
    known_by = {
        "id": participant.external_id,
        "email": email,
        "name beside an email" if email else "name": name,
    }
    ErasedPerson.objects.bulk_create(
        (
            ErasedPerson(study=study, digest=_digest(study, kind, text))
            for kind, text in known_by.items()
            if text
        ),
        ignore_conflicts=True,
    )
    excluded = study.log.filter(action=LogEntry.Action.EXCLUDED, detail__startswith=f"{label}: ")
    excluded.update(detail=label)


def was_erased(study: Study, external_id: str) -> bool:
    return study.erased.filter(digest=_digest(study, "id", external_id)).exists()


def digests_of(study: Study, name: str, email: str) -> set[str]:
    """One of these is stored if this person was erased. Two addresses mean two people."""
    other = ("email", email) if email else ("name beside an email", name)
    return {_digest(study, "name", name), _digest(study, *other)}


def identity(text: str) -> str:
    """What two spellings of one name or address share."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def _digest(study: Study, kind: str, text: str) -> str:
    message = f"{study.pk} {kind} {identity(text)}"
    return salted_hmac("erased person", message, algorithm="sha256").hexdigest()
