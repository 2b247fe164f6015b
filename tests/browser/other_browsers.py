"""A participant's whole path in Firefox and in WebKit, which is Safari's engine.

    pip install -e '.[browsers]'
    xvfb-run -a pytest tests/browser/other_browsers.py

It needs Debian's firefox-esr and webkit2gtk-driver, so pytest collects it only by name.
"""

import shutil
import time

import pytest
from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette
from selenium import webdriver
from selenium.common import WebDriverException

from survey.models import Answer, Participant
from tests.factories import make_study
from tests.participants import RIGHT_ANSWERS, add_scale, ratings_of
from tests.serving import free_port

PATIENCE_SECONDS = 60
REASON = "銀の頭, a slip "


class Window:
    """What the two drivers have in common, with waiting added."""

    def __init__(self, driver, go):
        self.driver, self.go = driver, go

    def when_ready(self, selector, action):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return action(self.driver.find_element("css selector", selector))
            except (MarionetteException, WebDriverException, AssertionError):
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    def click(self, selector):
        self.when_ready(f"{selector}:not(:disabled)", lambda element: element.click())

    def type(self, selector, text):
        self.when_ready(f"{selector}:enabled", lambda element: element.send_keys(text))

    def expect(self, selector, text, held_in="textContent"):
        def check(element):
            assert text in element.get_property(held_in)

        self.when_ready(selector, check)

    def submit(self, next_heading):
        self.click("[type=submit]")
        self.expect("[data-start=started] h1", next_heading)


@pytest.fixture
def firefox(tmp_path):
    driver = Marionette(
        bin=shutil.which("firefox-esr"), port=free_port(), headless=True, gecko_log=str(tmp_path)
    )
    driver.start_session()
    yield Window(driver, driver.navigate)
    driver.cleanup()


@pytest.fixture
def webkit():
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"))
    with webdriver.WebKitGTK(options=webdriver.WebKitGTKOptions(), service=service) as driver:
        yield Window(driver, driver.get)


@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_from_the_open_link_to_the_debrief_and_out(
    live_server, transactional_db, researcher, request, name
):
    study = make_study(
        researcher, open_link_enabled=True, subset_size=1, quiz=True, debrief="at_once"
    )
    add_scale(study)
    window = request.getfixturevalue(name)
    window.go(f"{live_server.url}/join/{study.open_token}/?lang=en")
    window.click("[value=amateur]")
    window.click("button.primary")
    window.click("[name=agreed]")
    window.submit("Before you begin")
    window.type("textarea", "A plan")
    window.submit("A few shogi questions")
    for key, answer in RIGHT_ANSWERS.items():
        window.click(f"[name='q.{key}'][value='{answer}']")
    window.submit("Game 1 of 4")

    window.click("[name=score][value='2']")
    for _ in range(3):
        window.click("[data-action=forward]")
    window.click("[data-action=mark]")
    window.type("#reason", REASON)
    window.click("#cite")
    window.expect("#draft-state", "Draft saved")
    participant = Participant.objects.get()
    window.go(f"{live_server.url}/p/{participant.token}/")
    window.expect("#reason", f"{REASON}move 3 ▲", held_in="value")
    window.click("[data-action=first]")
    window.click("[data-action=try]")
    for place in ("7g", "7f"):
        window.click(f"[data-place='{place}']")
    window.expect(".status", "７六歩")
    window.click("[name='scales.fun'][value='4']")
    for heading in ("Game 2 of 4", "Game 3 of 4", "Game 4 of 4"):
        window.submit(heading)
        window.click("[name=score][value='5']")
    window.submit("A few last questions")
    window.submit("Thank you")
    window.click(".debrief button")
    window.expect(".status", "Start")

    first = ratings_of(participant).first()
    third_move = first.trial.game.notation["japanese"][2]
    assert (first.score, first.marked_moves, first.scales) == (2, [3], {"fun": 4})
    assert (first.reason, first.furthest_move) == (f"{REASON}move 3 {third_move}", 3)
    assert (Answer.objects.get().value, participant.quiz_answers) == ("A plan", RIGHT_ANSWERS)

    window.click("footer a")
    window.click("[name=sure]")
    window.submit("You have withdrawn")
    assert not ratings_of(participant).exists()
