import json
import re
import time
from urllib.parse import urlencode

import psutil

from tests.serving import START_SECONDS, Rater, Site, eventually, request


def await_reply(player, route, moves):
    """The table, once it has that many moves."""
    deadline = time.monotonic() + START_SECONDS
    while len((table := json.loads(player.call("GET", route)))["moves"]) < moves:
        assert table["state"] == "playing"
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return table


def test_the_printed_link_plays_the_mimic_and_the_game_outlives_its_host(tmp_path):
    with Site(tmp_path).start() as site:
        link = eventually(lambda: re.search(r"Play a game: +http://[^/]+(\S+)", site.output))
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        choice = urlencode({"rating": 900, "side": "b", "clock": 1})
        page = request(site.port, "POST", link[1], choice, form)[1]["Location"]
        player, route = Rater(site.port, ""), f"sparring/{page.split('/')[-2]}"
        player.call("PUT", f"{route}/moves/1", {"move": "7g7f"})
        table = await_reply(player, route, 2)

        # At full priority only the host has loaded the mimic, so it is the largest.
        server = psutil.Process(site.process.pid)
        family = [child for child in server.children() if child.nice() == server.nice()]
        player.call("PUT", f"{route}/moves/3", {"move": table["legal"][0]})
        max(family, key=lambda child: child.memory_info().rss).kill()
        assert await_reply(player, route, 4)["moves"][:2] == table["moves"]
