"""Walks over a graph's arrows: what lies upstream, and which columns explain an indirect link."""

import numpy as np


def upstream(arrows: np.ndarray) -> np.ndarray:
    """[i, j] is whether i is j, or arrows lead from i to j."""
    reach = arrows | np.eye(len(arrows), dtype=bool)
    for middle in range(len(reach)):
        reach[reach[:, middle]] |= reach[middle]
    return reach


class Acyclic:
    """Takes arrows one by one, unless they would close a cycle."""

    def __init__(self, count: int) -> None:
        self._reach = np.eye(count, dtype=bool)

    def add(self, cause: int, effect: int) -> bool:
        if self._reach[effect, cause]:
            return False
        self._reach[self._reach[:, cause]] |= self._reach[effect]
        return True


class Paths:
    """`arrows[i, j]` is whether i is a parent of j in the likeliest graph."""

    def __init__(self, arrows: np.ndarray) -> None:
        self.arrows, self.reach = arrows, upstream(arrows)
        self.share_a_source = self.reach.T @ self.reach

    def between(self, i: int, j: int) -> list[int]:
        """Those parents of the later column that are related to the other one, and so block it.

        If there are none, both act on the same columns, by whose values the rows may be selected.
        """
        sides = [
            np.flatnonzero(self.arrows[:, later] & self.share_a_source[other]).tolist()
            for later, other in ((i, j), (j, i))
            if not self.reach[later, other] or self.reach[other, later]
        ]
        found = min(filter(None, sides), key=len, default=[])
        return found or np.flatnonzero(self.arrows[i] & self.arrows[j]).tolist()
