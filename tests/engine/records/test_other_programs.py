"""What we write, as other people's programs read it."""

import pytest
import shogi.CSA

from engine.records import START_SFEN, write_record
from engine.records.handicaps import COMMON_HANDICAPS
from tests.engine.records.samples import random_game


def games():
    return [record for record in map(random_game, range(40)) if record.moves]


def test_python_shogi_reads_our_csa():
    even_games = [record for record in games() if record.start_sfen == START_SFEN]
    assert even_games
    for record in even_games:
        assert shogi.CSA.Parser.parse_str(write_record(record, "csa"))[0]["moves"] == list(
            record.moves
        )


def test_cshogi_reads_our_kif():
    cshogi, kif = pytest.importorskip("cshogi"), pytest.importorskip("cshogi.KIF")
    for record in games():
        # It reads no diagrams.
        if record.start_sfen in COMMON_HANDICAPS:
            theirs = kif.Parser.parse_str(write_record(record, "kif"))
            assert theirs.sfen.split()[:2] == record.start_sfen.split()[:2]
            assert tuple(map(cshogi.move_to_usi, theirs.moves)) == record.moves
