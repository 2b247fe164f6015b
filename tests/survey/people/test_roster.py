import io

import openpyxl
import pytest

from survey.domain.errors import DomainError
from survey.domain.people.roster import invite_roster
from survey.domain.study.lifecycle import create_study

CLEAN = "name,group\n髙橋 一郎,professional\nAnn Lee,amateur\n"
EXPECTED = [("髙橋 一郎", "professional"), ("Ann Lee", "amateur")]


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


VARIANTS = {
    "clean": CLEAN.encode(),
    "cp932": CLEAN.replace("\n", "\r\n").encode("cp932"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "a title row and empty rows": f"Spring panel,\n,\n{CLEAN},\n\n".encode(),
    "letter case": "NAME,Group\n髙橋 一郎,PROFESSIONAL\nAnn Lee, Amateur \n".encode(),
    "other columns": "No.,group,name\n1,Pro,髙橋　一郎\n2,amateurs,Ann  Lee\n".encode(),
    "Japanese": "氏名,区分\n髙橋 一郎,プロ\nAnn Lee,ｱﾏ\n".encode("cp932"),
    "names in two columns": "姓,名,group\n髙橋,一郎,professional\nLee,Ann,amateur\n".encode(),
    "xlsx": workbook(["名簿"], [], ["Name", "Group"], *EXPECTED),
}


@pytest.fixture
def study(researcher):
    return create_study("study", "Study", researcher)


def invited(study):
    return list(study.participants.values_list("invitation_name", "group__key"))


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_gives_the_same_invitations(study, variant):
    invite_roster(study, VARIANTS[variant], "roster", None, None)
    assert invited(study) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "roster.csv: the file is empty"),
        ("name\nAnn\n", "no header row with the column.* group"),
        ("name,group\n", "nobody below the header"),
        ("who,group\nAnn,amateur\n", "line 2: There is no name or email"),
        (CLEAN + "Bo,\n", "line 4: The group is empty. Write one of: professional, amateur"),
        (CLEAN + "Bo,novice\n", "roster.csv, line 4: “novice” does not name one group"),
        (CLEAN + "ann lee,amateur\n", "line 4: “ann lee” is also on line 3"),
        (CLEAN + "Lee, Bo,amateur\n", "line 4: 3 cells"),
    ],
)
def test_a_fault_is_named_and_nobody_is_invited(study, text, message):
    with pytest.raises(DomainError, match=message):
        invite_roster(study, text.encode(), "roster.csv", None, None)
    assert invited(study) == []


def test_a_roster_without_groups_takes_the_chosen_one_and_tells_namesakes_apart(study):
    roster = b"Name,E-mail\nAnn,a@example.org\nAnn,b@example.org\n,c@example.org\n"
    invite_roster(study, roster, "roster.csv", study.groups.get(key="amateur"), None)
    assert invited(study) == [
        ("Ann <a@example.org>", "amateur"),
        ("Ann <b@example.org>", "amateur"),
        ("c@example.org", "amateur"),
    ]


def test_a_roster_sent_again_invites_only_the_new(study):
    invite_roster(study, CLEAN.encode(), "roster.csv", None, None)
    result = invite_roster(study, f"{CLEAN}Bo,amateur\n".encode(), "roster.csv", None, None)

    assert result.known == ["髙橋 一郎", "Ann Lee"]
    assert invited(study) == [*EXPECTED, ("Bo", "amateur")]
    assert [entry.detail for entry in study.log.filter(action="invited")] == ["p003", "p001–p002"]
