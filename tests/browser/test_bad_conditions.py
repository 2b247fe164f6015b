"""Old browsers, files that do not arrive, and pages that the browser translates."""

import pytest
from playwright.sync_api import expect

from tests.factories import make_study
from tests.participants import link, reach

# As Chrome does it: each text goes into two elements of its own, and the page's language changes.
TRANSLATE = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), all = [];
    while (texts.nextNode()) all.push(texts.currentNode);
    for (const text of all.filter((each) => each.data.trim() && each.parentElement.translate)) {
        if (text.parentElement.matches("script, option, textarea")) continue;
        const [outer, inner] = ["font", "font"].map((tag) => document.createElement(tag));
        inner.textContent = text.data.toUpperCase();
        outer.append(inner);
        text.replaceWith(outer);
    }
    document.documentElement.lang = "fr";
}"""


@pytest.mark.parametrize("file", ["participant/draft.js", "viewer/viewer.css"])
def test_a_file_that_fails_to_arrive_is_asked_for_again(study, page, file):
    page.route(f"**/{file}", lambda route: route.abort())
    page.route("**/start.js?*", lambda route: route.abort())
    page.goto(link(reach(study, "game")))
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded. Trying again")
    page.unroute_all()
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator("#reason")).to_be_enabled()
    expect(page.locator("html")).to_have_attribute("data-start", "started")


def test_a_script_that_hangs_is_asked_for_again(study, page):
    page.clock.install()
    page.route("**/draft.js", lambda route: None, times=1)
    page.goto(link(reach(study, "game")), wait_until="commit")
    expect(page.get_by_role("heading", level=1)).to_have_text("Game 1 of 20")
    page.clock.fast_forward(20_000)
    expect(page.locator("#reason")).to_be_enabled()


def test_if_no_script_arrives_the_page_says_so_by_itself(study, page):
    page.route("**/*.js", lambda route: route.abort())
    page.goto(link(reach(study, "game")))
    notice = page.locator(".when-stuck")
    assert (
        notice.evaluate("each => each.getAnimations().map((delay) => delay.finish()).length") == 1
    )
    page.unroute_all()
    notice.get_by_role("link").click()
    expect(page.locator("#reason")).to_be_enabled()
    expect(notice).to_be_hidden()


@pytest.mark.parametrize(
    ("file", "body"),
    [
        ("clock.js", "syntax of the future"),
        ("evidence.js", "export const connect = 0, markedMoves = 0"),
    ],
    ids=["as it loads", "later"],
)
def test_a_browser_that_cannot_run_the_page_says_so(study, browser, live_server, file, body):
    # Not the usual page, on which any script's error fails the test.
    with browser.new_context(base_url=live_server.url, locale="en") as context:
        page = context.new_page()
        page.route(
            f"**/{file}", lambda route: route.fulfill(body=body, content_type="text/javascript")
        )
        page.goto(link(reach(study, "game")))
        expect(page.get_by_role("alert")).to_contain_text("This browser cannot run this page")


def test_a_translated_page_works_and_leaves_the_notation_alone(researcher, new_page):
    study = make_study(researcher, debrief="at_once", subset_size=1)
    participant, page, phone = reach(study, "game"), new_page(), new_page()
    for each in (page, phone):
        each.goto(link(participant))
        expect(each.locator("#reason")).to_be_enabled()
    phone.locator("#reason").fill("from the phone")
    expect(phone.locator("#draft-state")).to_have_text("Draft saved")
    page.locator("[data-move='3']").click()
    page.locator("[data-action=mark]").click()
    expect(page.locator("#conflict")).to_be_visible()
    page.evaluate(TRANSLATE)
    expect(
        page.locator(":is(.moves, .status-name, #marks, #cite, #conflict dl) font")
    ).to_have_count(0)
    page.locator("[value=theirs] font font").click()
    page.locator("#cite").click()
    move = participant.trials.get(position=1).game.notation["japanese"][2]
    expect(page.locator("#reason")).to_have_value(f"from the phone move 3 {move} ")

    page.goto(link(reach(study, "done")))
    page.evaluate(TRANSLATE)
    page.locator(".debrief button font font").last.click()
    expect(page.locator("#replay h2")).to_have_text("Game 4 of 4")
