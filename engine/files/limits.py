"""How much of a file is read before it is refused. docs/records.md states the same figures."""

# For one file, with all that it holds.
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_MEMBERS = 1_000_000
MAX_ARCHIVE_DEPTH = 4
# A zip is read from its end, so one inside another archive has to be held in memory.
MAX_INNER_ZIP_BYTES = 128 * 2**20
MAX_LINE_BYTES = 8_000_000
