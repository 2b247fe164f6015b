"""What must hold for every page of the dashboard, including those that are added later."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import escape

from survey.domain.opening.admitting import open_study
from survey.domain.study import lifecycle, log
from survey.domain.trials import quality
from survey.models import Participant, Rating, Reading, Trial
from tests.factories import make_study
from tests.respondents import respond

SCRIPT = "<script>alert(1)</script>\"'><img src=x>"
LINK = re.compile(r'href="(/dashboard/[^"#?]*)')


def pages(client):
    """Follow links from the home page, and give one page of each route."""
    seen, waiting, found = set(), ["/dashboard/"], {}
    while waiting:
        path = waiting.pop(0)
        if (shape := re.sub(r"\d+", "N", path)) in seen or "." in path:
            continue
        seen.add(shape)
        response = client.get(path, follow=True)
        assert response.status_code == 200, path
        if not response.streaming and response["Content-Type"].startswith("text/html"):
            found[path] = response.text
            waiting += LINK.findall(response.text)
    return found


@pytest.mark.parametrize("opened", [False, True])
def test_markup_that_people_typed_stays_text(researcher, researcher_client, opened):
    wording = {"en": SCRIPT, "ja": SCRIPT}
    texts = dict.fromkeys(["name", "contact", "ethics_approval", "exclusion_rules"], SCRIPT)
    study = make_study(researcher, opened=False, title=wording, information=wording, **texts)
    study.games.update(black_name=SCRIPT, white_name=SCRIPT, source=SCRIPT)
    study.groups.update(label=wording)
    study.questions.update(prompt=wording)
    study.coders.create(number=1, name=SCRIPT)
    log.record(study, researcher, "imported", SCRIPT)
    if opened:
        open_study(study)
        for group in ("amateur", "professional") * 2:
            last = respond(study, group, reason=SCRIPT, invitation_name=SCRIPT, external_id=SCRIPT)
        quality.exclude(last, SCRIPT, researcher)

    found = pages(researcher_client)

    assert len(found) > 20
    for path, page in found.items():
        assert "<script>alert" not in page, path
        assert "<img src=x" not in page, path
    if opened:
        assert found["/dashboard/studies/study/participants/1/"].count(escape(SCRIPT)) > 20


def insert(sample, names, rows):
    """Copies of `sample` that differ in the named columns, without making a model of each."""
    same = [f for f in sample._meta.fields if not f.primary_key and f.column not in names]
    values = tuple(f.get_db_prep_save(getattr(sample, f.attname), connection) for f in same)
    columns = list(map(connection.ops.quote_name, [*names, *(f.column for f in same)]))
    table, places = sample._meta.db_table, ", ".join(["%s"] * len(columns))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})",
            [row + values for row in rows],
        )


def grow(study, games, people):
    """Add games to the pool, and people who have rated all twenty."""
    sample, first = study.games.first(), study.games.count() + 1
    sample.role, sample.moves, sample.notation = "pool", [], {}
    insert(sample, ["number", "fingerprint"], [(n, str(n)) for n in range(first, first + games)])
    groups, first = list(study.groups.all()), study.participants.count() + 1
    finished = {"study": study, "step": "done", "game_count": 20, "rated_count": 20}
    added = Participant.objects.bulk_create(
        Participant(number=number, group=groups[number % 2], **finished)
        for number in range(first, first + people)
    )
    rated = list(enumerate(study.games.filter(role="rated").values_list("pk", flat=True), 1))
    dealt = [(person.pk, *place) for person in added for place in rated]
    insert(Trial(), ["participant_id", "position", "game_id"], dealt)
    trials = Trial.objects.filter(rating=None).values_list("pk", flat=True)
    scores = [(pk, 1 + pk**2 % 7 % 5, pk % 40) for pk in trials]
    insert(Rating(reason="A natural move."), ["trial_id", "score", "active_seconds"], scores)
    # `serve` reads each reason as it arrives, and these are all the same.
    if read := Reading.objects.first():
        insert(read, ["rating_id"], list(Rating.objects.filter(reading=None).values_list("pk")))
    for _ in range(min(people, 60)):
        log.record(study, None, "invited")
    # Autovacuum cannot see a test's rows, and PostgreSQL would plan its joins for empty tables.
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


LISTS = ["", "games/", "participants/", "participants/?show=flagged", "participants/1/", "log/"]
LISTS += ["coding/", "coding/texts/"]


def test_lists_are_paged_and_their_queries_do_not_grow(study, researcher, researcher_client):
    def measure():
        counts = {}
        for path in ["/dashboard/", *(f"/dashboard/studies/study/{page}" for page in LISTS)]:
            with CaptureQueriesContext(connection) as queries:
                page = researcher_client.get(path).text
            assert page.count("<tr") <= 110, path
            counts[path] = len(queries)
        return counts

    grow(study, games=10, people=4)
    study.rush_seconds = 60
    study.save()
    # The first visit stores the default codebook.
    measure()
    few = measure()
    grow(study, games=9970, people=1996)
    for number in range(3):
        lifecycle.create_study(f"other-{number}", "Another", researcher)

    assert (study.games.count(), Rating.objects.count()) == (10_000, 40_000)
    assert measure() == few
    last = researcher_client.get("/dashboard/studies/study/participants/?page=40").text
    assert "1,951–2,000 of 2,000" in last
