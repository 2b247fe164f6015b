import json
from pathlib import Path

import pytest

RELEASES = sorted(facts.parent for facts in Path(__file__).parent.glob("*/facts.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """A folder of files that a release wrote."""
    return request.param


@pytest.fixture
def facts(release):
    return json.loads((release / "facts.json").read_text("utf-8"))
