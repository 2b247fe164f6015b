"""Invitations from a spreadsheet of people."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from survey.domain.errors import DomainError
from survey.domain.people.recruiting import Invitation, invite
from survey.domain.study import log
from survey.models import Participant, RaterGroup, Study
from survey.table_reading import Row, TableError, fold, read_table

COLUMNS = {
    "name": ("full name", "participant", "rater", "氏名", "名前", "お名前", "参加者", "参加者名"),
    "family name": ("last name", "surname", "姓", "名字", "苗字"),
    "given name": ("first name", "名"),
    "email": ("email address", "mail", "メール", "メールアドレス", "Eメール"),
    "group": ("rater group", "category", "グループ", "区分", "群", "種別"),
}
LONGEST_NAME = 200
SHORTEST_ABBREVIATION = 2


@dataclass(frozen=True)
class RosterResult:
    invited: list[Participant]
    # People on the roster who had a link already.
    known: list[str]


def invite_roster(
    study: Study, data: bytes, name: str, default_group: RaterGroup | None, user: log.Actor
) -> RosterResult:
    """All or nothing. A roster that has grown can be sent again: only the new are invited."""
    invitations = read_roster(data, name, list(study.groups.all()), default_group)
    with transaction.atomic():
        earlier = set(map(_identity, study.participants.values_list("invitation_name", flat=True)))
        new = [each for each in invitations if _identity(each.name) not in earlier]
        known = [each.name for each in invitations if _identity(each.name) in earlier]
        return RosterResult(invite(study, new, user), known)


def read_roster(
    data: bytes, name: str, groups: Sequence[RaterGroup], default_group: RaterGroup | None = None
) -> list[Invitation]:
    """`default_group` serves a roster that has no column for the group."""
    if len(groups) == 1:
        default_group = groups[0]
    try:
        rows = read_table(data, name, COLUMNS, required=[] if default_group else ["group"])
    except TableError as error:
        raise DomainError(_("The roster could not be read. %s") % error) from error
    if not rows:
        raise DomainError(_("%(file)s: there is nobody below the header row.") % {"file": name})
    invitations = []
    lines: dict[str, int] = {}
    for row in rows:
        try:
            person = _person(row)
            if _identity(person) in lines:
                raise DomainError(
                    _("“%(name)s” is also on line %(line)d. Tell namesakes apart by their email.")
                    % {"name": person, "line": lines[_identity(person)]}
                )
            if "group" not in row.cells and default_group:
                group = default_group
            else:
                group = _group(row.cells["group"], groups)
        except DomainError as error:
            place = {"file": name, "line": row.line, "cause": error}
            raise DomainError(_("%(file)s, line %(line)d: %(cause)s") % place) from None
        lines[_identity(person)] = row.line
        invitations.append(Invitation(group, person))
    return invitations


def _person(row: Row) -> str:
    cells = dict.fromkeys(COLUMNS, "") | row.cells
    parts = [cells["given name"], cells["family name"]]
    if re.search(r"[ぁ-ヿ㐀-鿿]", "".join(parts)):
        parts.reverse()
    name, email = " ".join((cells["name"] or " ".join(parts)).split()), cells["email"]
    person = (f"{name} <{email}>" if name and email else name or email).replace("\0", "")
    if not person:
        raise DomainError(_("There is no name or email. Head their columns “name” and “email”."))
    if len(person) > LONGEST_NAME:
        raise DomainError(_("The name is longer than %d characters.") % LONGEST_NAME)
    return person


def _group(text: str, groups: Sequence[RaterGroup]) -> RaterGroup:
    """By its key or its label in either language, or else by the start of one: “Pro”, “アマ”."""
    typed = fold(text)
    names = {group: [fold(name) for name in (group.key, *group.label.values())] for group in groups}
    found = (
        [group for group in groups if group.key == text]
        or [group for group in groups if typed and typed in names[group]]
        or [
            group
            for group in groups
            if len(typed) >= SHORTEST_ABBREVIATION
            and any(name.startswith(typed) or f"{name}s" == typed for name in names[group])
        ]
    )
    if len(found) == 1:
        return found[0]
    facts = {"text": text, "groups": ", ".join(group.key for group in groups)}
    if not text:
        raise DomainError(_("The group is empty. Write one of: %(groups)s.") % facts)
    raise DomainError(_("“%(text)s” does not name one group. Write one of: %(groups)s.") % facts)


def _identity(person: str) -> str:
    return "".join(person.casefold().split())
