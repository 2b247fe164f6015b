"""The installed commands, run from an empty folder. `.ci/try-installs` names the environment."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.serving import Site, request


@pytest.fixture
def installed():
    environment = os.environ.get("SHOGI_TURING_INSTALLED")
    if not environment:
        pytest.skip("needs an installed copy: run .ci/try-installs")
    programs = Path(environment, "Scripts" if os.name == "nt" else "bin")
    return lambda name: shutil.which(name, path=programs)


def test_the_site_has_its_fixtures_templates_static_files_and_translations(installed, tmp_path):
    with Site(tmp_path, program=[installed("shogi-turing")]) as site:
        site.start()
        (rater,) = site.invite(1)
        rater.begin()
        assert json.loads(rater.call("GET", "progress"))["games"] == 20
        rater.rate(1, 4, "人間らしい")
        page = request(site.port, "GET", f"/p/{rater.token}/", None, {"Accept-Language": "ja"})[2]
        assert "人間" in page
        files = re.findall(r'"(/static/[^"]+)"', page)
        assert {request(site.port, "GET", file)[0] for file in files} == {200}
        exported = site.run("export_study", "demo", "--out", "tables")
        assert exported.returncode == 0, exported.stderr
        assert "人間らしい" in (tmp_path / "tables" / "ratings.csv").read_text("utf-8")


def test_the_engine_has_its_weights_and_book(installed, tmp_path):
    command = [installed("shogi-turing-engine"), "selfplay", "--player", "proposed"]
    game = subprocess.check_output([*command, "--games", "1", "--seed", "1"], cwd=tmp_path)
    assert len(re.findall(rb"(?m)^[+-]\d{4}[A-Z]{2}", game)) > 20


def test_the_usi_engine_starts_without_arguments(installed, tmp_path):
    replies = subprocess.check_output(
        [installed("shogi-turing-usi")], input=b"usi\nisready\nquit\n", cwd=tmp_path
    )
    assert {b"usiok", b"readyok"} <= set(replies.splitlines())
