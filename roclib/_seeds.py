"""From a `random_state` to independent streams."""

from numbers import Integral
from typing import TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone

RandomState: TypeAlias = (
    int | np.random.Generator | np.random.RandomState | np.random.SeedSequence | None
)


def spawn_streams(random_state: RandomState, count: int) -> list[np.random.SeedSequence]:
    """Stream i is the same however many are asked for."""
    if isinstance(random_state, np.random.SeedSequence):
        # A copy, because spawning counts its calls.
        root = np.random.SeedSequence(random_state.entropy, spawn_key=random_state.spawn_key)
    elif isinstance(random_state, np.random.RandomState):
        root = np.random.SeedSequence(random_state.randint(2**32, size=4, dtype=np.uint32).tolist())
    elif isinstance(random_state, np.random.Generator):
        root = np.random.SeedSequence(random_state.integers(2**32, size=4).tolist())
    elif random_state is None or (isinstance(random_state, Integral) and random_state >= 0):
        root = np.random.SeedSequence(None if random_state is None else int(random_state))
    else:
        raise ValueError(
            "random_state must be None, an integer of at least 0, or a numpy Generator or "
            f"RandomState, not {random_state!r}."
        )
    return root.spawn(count)


def seeded_clone(model: BaseEstimator, seed: int) -> BaseEstimator:
    """An unfitted copy in which every `random_state`, however deep in a pipeline, is `seed`."""
    names = [name for name in model.get_params() if name.split("__")[-1] == "random_state"]
    return clone(model).set_params(**dict.fromkeys(names, seed))
