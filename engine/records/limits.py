"""How long a game may be. docs/records.md states the same figures."""

# A file that has gone this wrong is given up, and not listed error by error.
MAX_BAD_GAMES_IN_A_ROW = 20_000

# For one game, comments and variations included. The longest known problem has 1,525 moves.
MAX_GAME_CHARACTERS = 8_000_000
MAX_GAME_LINES = 200_000
MAX_MOVES = 5_000
MAX_JSON_DEPTH = 200
