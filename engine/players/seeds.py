"""Seeds for the parts of a run, so that no part's dice depend on the order of play."""

import hashlib
import math


def derive_seed(*parts: object) -> int:
    """A 32-bit seed that depends on the parts' text alone, on any machine."""
    digest = hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=4).digest()
    return int.from_bytes(digest, "big")


def whole_depth(depth: float, seed: int, position: str) -> int:
    """Depth 3.25 is depth 4 in a quarter of all positions, and depth 3 in the rest."""
    shallow = math.floor(depth)
    return shallow + (derive_seed(seed, "depth", position) < (depth - shallow) * 2**32)
