from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_from_an_empty_study_to_the_move_that_gave_a_game_away(researcher_page, study):
    page = researcher_page
    page.goto(f"/dashboard/studies/{study.slug}/results/")
    page.get_by_role("button", name="Preview with simulated raters").click()
    expect(page.get_by_text("Simulated raters.")).to_be_visible()
    page.wait_for_load_state()
    widths = page.locator("figure img").evaluate_all("all => all.map(each => each.naturalWidth)")
    assert len(widths) == 4
    assert min(widths) > 600
    faults = Axe().run(page).response["violations"]
    assert [fault["id"] for fault in faults if fault["impact"] in ("serious", "critical")] == []

    page.goto(page.url + "games/g01/")
    bar = page.locator(".timeline a").last
    move = bar.get_attribute("href").removeprefix("#move=")
    bar.locator("circle").click()
    expect(page.locator("shogi-viewer [type=range]")).to_have_value(move)
