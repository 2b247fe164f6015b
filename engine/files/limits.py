"""How much input is read before it is refused. docs/records.md states the same figures."""

# For one file, with all that it holds. 200,000 games of KIF are about 1 GiB.
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_MEMBERS = 1_000_000
MAX_ARCHIVE_DEPTH = 4
# A zip is read from its end, so one inside another archive has to be held in memory.
MAX_INNER_ZIP_BYTES = 128 * 2**20
# A file that has gone this wrong is given up, and not listed error by error.
MAX_BAD_GAMES_IN_A_ROW = 20_000

# For one game, comments and variations included. The longest known problem has 1,525 moves.
MAX_GAME_CHARACTERS = 8_000_000
MAX_GAME_LINES = 200_000
MAX_MOVES = 5_000
MAX_JSON_DEPTH = 200
