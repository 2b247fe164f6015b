import csv

from django.core.management import call_command
from playwright.sync_api import expect

from survey.domain.people.recruiting import add_participant
from survey.domain.trials import steps

ROOK = "Hung the rook on move 7, and again on move 12"
HORIZON = "水平線効果が出ている"
VAGUE = "zugzwoop"
ANSWER = "People keep a consistent level"


def take_part(study, group, reasons, answers):
    participant = add_participant(study, group)
    steps.give_consent(participant, may_quote=True, may_share=True)
    steps.submit_answers(participant, "pre", answers)
    for position, reason in enumerate(reasons, 1):
        steps.submit_rating(participant, position, steps.Submission(3, reason))
        participant.refresh_from_db()


def work_through(page, keys_for):
    """For each text that comes up, press its keys and then Enter."""
    left = dict(keys_for)
    while left:
        for key in left.pop(page.locator("blockquote").inner_text()):
            page.keyboard.press(key)
        with page.expect_navigation():
            page.keyboard.press("Enter")


def test_two_coders_code_by_keyboard_and_the_owner_settles(
    study, researcher_page, new_page, tmp_path
):
    take_part(study, "professional", [HORIZON], {})
    take_part(study, "amateur", [ROOK, VAGUE], {"human_play": ANSWER})
    owner = researcher_page
    owner.goto("/dashboard/studies/study/coding/")
    for name in ("First", "Second"):
        owner.get_by_label("Coder's name").fill(name)
        owner.get_by_role("button", name="Add a coder").click()
        expect(owner.get_by_role("rowheader", name=name)).to_be_visible()
    links = owner.get_by_role("link", name="Coding link").all()

    # 0 unticks all; 1 is a mistake, 3 emotion, 8 the ending and 9 consistency.
    choices = (
        {ROOK: "", HORIZON: "", VAGUE: "03", ANSWER: "09"},
        {ROOK: "3", HORIZON: "", VAGUE: "01", ANSWER: "09"},
    )
    for link, keys_for in zip(links, choices, strict=True):
        coder = new_page()
        coder.goto(link.get_attribute("href"))
        work_through(coder, keys_for)
        expect(coder.get_by_role("heading")).to_have_text("You have coded every text")

    # Going back finds the coder's own codes, with the cited position on the board.
    while not coder.locator("blockquote", has_text=ROOK).count():
        with coder.expect_navigation():
            coder.keyboard.press("[")
    expect(coder.locator("#codes input:checked")).to_have_count(2)
    expect(coder.locator(".status-number")).to_have_text("Move 7")
    for key, move in (("m", "Move 12"), ("ArrowRight", "Move 13")):
        coder.keyboard.press(key)
        expect(coder.locator(".status-number")).to_have_text(move)

    owner.reload()
    agreement = owner.locator("#agreement tr", has_text="typical of a program").locator("td")
    expect(agreement.nth(2)).to_have_text("1.00")
    owner.get_by_role("link", name="2 In dispute").click()
    with owner.expect_navigation():
        owner.get_by_role("link", name="Go through these").click()
    work_through(owner, {ROOK: "3", VAGUE: "8"})
    expect(owner.get_by_text("No disagreement is left here.")).to_be_visible()

    owner.goto("/dashboard/studies/study/results/")
    for label, professionals, amateurs, confirmed, settled in (
        ("Looks like a mistake", "0", "1", "0", "1"),
        ("Shows emotion", "0", "1", "0", "1"),
        ("The way the game ends", "0", "1", "0", "1"),
        ("A move typical of a program", "1", "0", "1", "0"),
    ):
        cells = owner.locator("#table-reasons tr", has_text=label).locator("td").all_inner_texts()
        assert [cells[-6], *cells[-4:]] == [professionals, amateurs, confirmed, settled, "0"]

    call_command("export_study", "study", out=tmp_path)
    with (tmp_path / "codes.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [
            (row["participant"], row["category"], row["status"]) for row in csv.DictReader(file)
        ]
    assert sorted(rows) == [
        ("p001", "computer_move", "confirmed"),
        ("p002", "consistency", "confirmed"),
        ("p002", "emotion", "settled"),
        ("p002", "ending", "settled"),
        ("p002", "mistake", "settled"),
    ]


def test_the_brackets_go_both_ways_in_the_settling_queue_and_keep_ticks(study, researcher_page):
    take_part(study, "amateur", [ROOK, HORIZON, VAGUE], {})
    page = researcher_page

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)
        return page.locator("blockquote").inner_text()

    page.goto("/dashboard/studies/study/coding/texts/?state=suggested")
    with page.expect_navigation():
        page.get_by_role("link", name="Go through these").click()
    first = page.locator("blockquote").inner_text()
    second = press("Enter")
    page.keyboard.type("03")
    assert press("]") not in (first, second)

    assert press("[") == second
    assert page.locator("#codes input:checked").get_attribute("value") == "emotion"
    assert press("[") == first
