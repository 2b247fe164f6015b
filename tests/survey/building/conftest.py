import pytest

from tests.quick_builds import downloads, hurry


@pytest.fixture
def quick(monkeypatch, db):
    hurry(monkeypatch)


@pytest.fixture(scope="session")
def six_games(tmp_path_factory):
    from django.conf import settings

    path = tmp_path_factory.mktemp("downloads") / "mine.csa"
    path.write_text(downloads(settings, 6), "utf-8")
    return path
