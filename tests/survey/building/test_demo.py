from collections import Counter
from dataclasses import replace

import pytest

from engine.records import read_records, write_record
from engine.rules.record import Contestant
from survey.domain.building import demo
from survey.domain.errors import ConflictError, DomainError
from survey.domain.games import provenance
from survey.domain.people.recruiting import add_participant
from survey.domain.trials.steps import give_consent
from survey.models import Study
from tests.factories import random_records


def save(folder, records):
    path = folder / "mine.csa"
    path.write_text("/\n".join(write_record(record, "csa") for record in records), "utf-8")
    return path


def draw(path):
    return demo.draw_human_games(path, on_note=lambda note: None)


def human_games(study):
    return study.games.filter(condition__key="human")


def test_the_demo_has_fifteen_generated_games_and_five_credited_real_ones(researcher):
    study = demo.make_demo(researcher)
    assert (study.slug, study.state, study.demo_humans) == ("demo", "open", True)
    assert Counter(study.games.values_list("condition__key", "role", "generated")) == {
        ("proposed", "rated", True): 5,
        ("noise", "rated", True): 5,
        ("depth-only", "rated", True): 5,
        ("human", "rated", False): 5,
    }
    for game in human_games(study):
        assert {game.black_name, game.white_name} == {"伊藤印達", "大橋宗銀"}
        assert "shogi-player 2.0.0" in game.provenance["CREDIT"]
        assert game.source.startswith("fixtures/human.csa")


def test_other_human_games_replace_an_unanswered_demo_and_its_links_survive(researcher, tmp_path):
    old = demo.make_demo(researcher)
    invited = add_participant(old, "professional")
    link = old.open_token
    humans = draw(save(tmp_path, random_records()))

    demo.make_demo(researcher, humans)

    study = Study.objects.get()
    assert (study.slug, study.state, study.demo_humans) == ("demo", "open", False)
    assert [tuple(game.moves) for game in human_games(study)] == [r.moves for r in humans.records]
    assert "with seed 1" in provenance.describe(study.provenance[0])
    assert study.open_token == link
    assert study.participants.get(token=invited.token).group.key == "professional"


def test_an_answered_demo_is_never_replaced(researcher, tmp_path):
    old = demo.make_demo(researcher)
    give_consent(add_participant(old, "amateur"))
    with pytest.raises(ConflictError, match="1 participant has already answered"):
        demo.make_demo(researcher, draw(save(tmp_path, random_records())))
    assert Study.objects.get() == old


def test_programs_games_are_never_drawn_as_human(tmp_path, settings):
    people = random_records()[:4]
    with_a_bot = replace(random_records()[4], white=Contestant("bot"))
    generated = list(read_records([settings.ASSETS / "fixtures" / "engine"]))
    with pytest.raises(DomainError, match=r"mine\.csa: .* found 4\. Of the 20 games read, 16 had"):
        draw(save(tmp_path, [*people, with_a_bot, *generated]))


def test_short_games_only_make_up_a_shortfall(tmp_path, settings):
    ordinary = list(read_records([settings.ASSETS / "fixtures" / "human.csa"]))
    short = [replace(record, moves=record.moves[:10]) for record in random_records()]
    assert min(len(r.moves) for r in draw(save(tmp_path, ordinary + short)).records) == 87
    drawn = draw(save(tmp_path, ordinary[:4] + short)).records
    assert sorted(len(r.moves) > 10 for r in drawn) == [False, True, True, True, True]


def test_real_amateur_games_come_from_as_many_players_as_there_are(researcher, shared):
    path = shared / "corpus" / "amateur_kyu.csa"
    games = human_games(demo.make_demo(researcher, draw(path)))
    # One player is in every game of that file.
    assert len({name for game in games for name in (game.black_name, game.white_name)}) == 6
    assert draw(path) == draw(path)
