"""Writing records."""

from engine.records.formats import csa
from engine.records.record import Record

WRITERS = {"csa": csa.write}


def write_record(record: Record, format: str) -> str:
    return WRITERS[format](record)
