"""What the program makes of a text before a study has taught it anything."""

from functools import lru_cache

from survey.coding.resemblance import resemble
from survey.coding.rules import Evidence, read

# Chosen on the development set.
_RULES_SHARE = 0.75
_RESEMBLANCE_SHARE = 0.8


@lru_cache(maxsize=4096)
def first_pass(text: str) -> tuple[Evidence, ...]:
    """The rules and the resemblance, summed. Where a rule spoke, its words are the evidence."""
    found = {
        each.category: Evidence(each.category, each.strength * _RULES_SHARE, each.spans)
        for each in read(text).evidence
    }
    for likeness in resemble(text):
        found[likeness.category] = likeness.added_to(
            found.get(likeness.category), _RESEMBLANCE_SHARE
        )
    return tuple(found.values())
