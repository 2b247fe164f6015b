"""Keep participants' tokens out of the log."""

import logging
import re

# Whatever stands where a token belongs, since a mistyped token is nearly as good as the real one,
# and whatever looks like one anywhere else, such as in a database's error.
TOKEN = re.compile(
    r"(?:(?<=/p/)|(?<=/join/)|(?<=/code/)|(?<=Bearer ))[^/\s'\"]+"
    r"|(?:(?<=/play/)|(?<=/play/game/)|(?<=/sparring/))(?!game/)[^/\s'\"]+"
    r"|(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])"
)


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return TOKEN.sub("[token]", super().format(record))
