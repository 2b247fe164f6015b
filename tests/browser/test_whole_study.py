"""One participant takes the whole demo, and the researcher finds exactly those answers."""

import csv
import re
from statistics import mean

from playwright.sync_api import expect

from engine.records import japanese_notation, read_records
from survey.domain.building.demo import make_demo

CHOICES = {
    1: "Definitely computer",
    2: "Probably computer",
    3: "Cannot say",
    4: "Probably human",
    5: "Definitely human",
}
# The scores to give each condition's games, in the order in which they come up.
SCORES = {
    "proposed": [3, 4, 2, 5, 4],
    "noise": [1, 1, 2, 1, 3],
    "depth-only": [2, 3, 3, 1, 2],
    "human": [1, 5, 4, 5, 3],
}
# The first game of each of these is "remembered". Only the human one is then left out.
REMEMBERED = ("human", "noise")


def conditions_by_moves(folder):
    """From the bundled files, so that nothing is taken on the database's word."""
    return {
        tuple(japanese_notation(record)): file.stem if file.parent.name == "engine" else "human"
        for file in folder.rglob("*.csa")
        for record in read_records([file])
    }


def judge_every_game(page, conditions):
    given = []
    for position in range(1, 21):
        expect(page.get_by_role("heading", name=f"Game {position} of 20")).to_be_visible()
        expect(page.get_by_label("Cannot say")).to_be_enabled()
        condition = conditions.pop(tuple(page.locator(".move-name").all_text_contents()[1:]))
        earlier = sum(row["condition"] == condition for row in given)
        score = SCORES[condition][earlier]
        remembered = condition in REMEMBERED and not earlier
        reason = f'{position}局目, "引用" 🙂\n明らかな悪手で、見落としに見える。'
        page.get_by_label(CHOICES[score]).check()
        page.get_by_label("What made you think so?").fill(reason)
        if remembered:
            page.get_by_label("I remember seeing this game").check()
        page.get_by_role("button", name="Submit this rating").click()
        given.append(
            {
                "group": "professional",
                "position": str(position),
                "condition": condition,
                "score": str(score),
                "remembered": str(int(remembered)),
                "reason": reason,
            }
        )
    return given


def table(page, key):
    rows = page.locator(f"#table-{key} tbody tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def test_twenty_answers_reach_the_figures_and_the_export(
    page, researcher_page, researcher, settings
):
    study = make_demo(researcher)
    page.goto(f"/join/{study.open_token}/")
    page.get_by_label("Professional").check()
    page.get_by_role("button", name="Take part").click()
    page.check("[name=agreed]")
    page.get_by_role("button", name="Agree and begin").click()
    page.locator("textarea").last.fill("Before the games")
    page.get_by_role("button", name="Submit and see the games").click()
    page.get_by_text("View", exact=True).click()
    page.get_by_label("Notation").select_option("japanese")
    page.get_by_text("View", exact=True).click()
    given = judge_every_game(page, conditions_by_moves(settings.ASSETS / "fixtures"))
    expect(page.get_by_role("button", name="Submit and finish")).to_be_enabled()
    page.locator("textarea").last.fill("After the games")
    page.get_by_role("button", name="Submit and finish").click()
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()

    dashboard = researcher_page
    dashboard.goto("/dashboard/studies/demo/results/")
    expect(dashboard.get_by_text("real amateurs").first).to_be_visible()
    counted = SCORES | {"human": SCORES["human"][1:]}
    expected = {
        condition: [f"{mean(scores):.2f}", str(len(scores))]
        + [str(scores.count(score)) for score in CHOICES]
        for condition, scores in counted.items()
    }
    assert {row[0]: [row[1], *row[3:]] for row in table(dashboard, "means")} == expected
    by_group = [row for row in table(dashboard, "groups") if row[1] == "Professional"]
    assert {row[0]: [row[2], *row[4:]] for row in by_group} == expected
    shares = [
        f"{100 * scores.count(score) / len(scores):.0f}"
        for scores in counted.values()
        for score in sorted(set(scores))
    ]
    for figure in ("figure-1-conditions", "figure-2-groups"):
        image = dashboard.locator(f"#picture-{figure} img")
        expect(image).not_to_have_js_property("naturalWidth", 0)
        drawing = dashboard.request.get(image.get_attribute("src")).text()
        # Matplotlib draws text as outlines, and repeats it in a comment.
        assert re.findall(r"<!-- (\d\d) -->", drawing) == shares
    left_out = dict(table(dashboard, "exclusions"))
    assert left_out["Left out: the rater remembered the human game"] == "1"
    assert left_out["Analysed"] == "19"
    mistakes = next(row for row in table(dashboard, "reasons") if "mistake" in row[0])
    assert mistakes[2] == "19"

    with dashboard.expect_download() as download:
        dashboard.get_by_role("link", name="Ratings as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        exported = sorted(csv.DictReader(file), key=lambda row: int(row["position"]))
    assert [{column: row[column] for column in given[0]} for row in exported] == given
    assert len({row["game"] for row in exported}) == 20

    dashboard.get_by_role("link", name="Questionnaires").click()
    answers = dashboard.locator("#answers .user-text")
    expect(answers).to_have_text(["Before the games", "After the games"])
