"""A (μ + λ) evolution strategy. It knows nothing of the AUC."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roclib._checks import as_number, check_count, check_flag, check_share
from roclib._kernels.evolution import (
    GENES,
    LARGEST_STEP,
    SMALLEST_STEP,
    STEPS,
    advance,
    new_population,
    read_offspring,
    read_parents,
)
from roclib._seeds import RandomState, spawn_streams


@dataclass(frozen=True, kw_only=True)
class Mutation:
    """The settings of ROGER's search that Sebag et al. do not state.

    Parameters
    ----------
    initial_spread : float
        The first generation's weights are uniform within this distance of the start.
    initial_step : float
        The step size with which every weight starts. Both numbers lie between 1e-12 and 1e12.
    step_per_gene : bool
        Whether each weight has its own step size. Otherwise an individual has only one.

    Examples
    --------
    >>> from roclib import RogerClassifier
    >>> model = RogerClassifier(mutation=Mutation(initial_step=0.1), random_state=0)
    >>> model.fit([[0], [1]], [0, 1]).runs_
    array([[1.]])
    """

    initial_spread: float = 1.0
    initial_step: float = 1.0
    step_per_gene: bool = True

    def __post_init__(self) -> None:
        for name in "initial_spread", "initial_step":
            if not SMALLEST_STEP <= as_number(value := getattr(self, name)) <= LARGEST_STEP:
                raise ValueError(
                    f"{name} must be a number from {SMALLEST_STEP:g} to {LARGEST_STEP:g}, "
                    f"not {value!r}."
                )
            object.__setattr__(self, name, float(value))
        check_flag("step_per_gene", self.step_per_gene)


class EvolutionStrategy:
    """Maximise any function of a real vector, one generation at a time.

    Each offspring copies a random parent or, with probability `crossover_rate`, takes each
    gene from either of two. Every gene has its own step size, which mutates log-normally at
    Schwefel's rates before the gene takes a normal step. The fittest of parents and offspring
    together survive, and a tie goes to the older. The defaults are Table 2 of Sebag et al.

    Genes are float32, and step sizes start at 1: scale the problem to suit.
    :func:`roclib.reference.evolution_strategy` is the same algorithm in plain NumPy.

    Parameters
    ----------
    n_dimensions : int
    n_parents : int
        μ, the number of individuals that survive each generation, at most 1,000,000.
    n_offspring : int
        λ, the number of offspring in each generation, at most 1,000,000.
    crossover_rate : float
        The probability that an offspring has two parents.
    start : array-like of shape (n_dimensions,), optional
        The first candidate. The rest of the first generation lies uniformly within 1 of it in
        each dimension, or within 1 of the origin if there is no `start`.
    random_state : int, Generator or RandomState, optional

    Examples
    --------
    >>> strategy = EvolutionStrategy(2, random_state=0)
    >>> for _ in range(100):
    ...     candidates = strategy.ask()
    ...     strategy.tell(-((candidates - [3, -2]) ** 2).sum(axis=1))
    >>> strategy.parents[0].round(3)
    array([ 3., -2.])
    """

    def __init__(
        self,
        n_dimensions: int,
        *,
        n_parents: int = 10,
        n_offspring: int = 50,
        crossover_rate: float = 0.6,
        start: ArrayLike | None = None,
        random_state: RandomState = None,
    ) -> None:
        n_dimensions = check_count("n_dimensions", n_dimensions)
        centre = None if start is None else np.asarray(start, dtype=np.float64)
        if centre is not None and (centre.shape != (n_dimensions,) or not all(abs(centre) < 1e38)):
            raise ValueError(f"start must be {n_dimensions} finite float32 numbers, not {start!r}.")
        self._population = new_population(
            n_dimensions,
            check_count("n_parents", n_parents),
            check_count("n_offspring", n_offspring),
            check_share("crossover_rate", crossover_rate),
            spawn_streams(random_state, 1)[0],
            centre,
            **asdict(Mutation()),
        )
        self._asked = False

    def ask(self) -> NDArray[np.float64]:
        """The candidates, shaped (n_offspring, n_dimensions). They change only with `tell`."""
        self._asked = True
        return read_offspring(self._population)

    def tell(self, fitness: ArrayLike) -> None:
        """Take one fitness per candidate, higher being better, and make the next generation."""
        if not self._asked:
            raise ValueError("tell() needs candidates to judge: call ask() first.")
        values = np.array(fitness, dtype=np.float64)
        if values.shape != (count := self._population.n_offspring,):
            raise ValueError(f"fitness must hold {count} values, but has shape {values.shape}.")
        if np.isnan(values).any():
            raise ValueError("fitness holds NaN; give -inf to a candidate that cannot be judged.")
        advance(self._population, values)
        self._asked = False

    @property
    def parents(self) -> NDArray[np.float64]:
        """The parents, one to a row and the fittest first; empty before the first `tell`."""
        return read_parents(self._population, GENES)

    @property
    def step_sizes(self) -> NDArray[np.float64]:
        """The step size of each gene in `parents`."""
        return read_parents(self._population, STEPS)

    @property
    def parent_fitness(self) -> NDArray[np.float64]:
        """The fitness of each row of `parents`."""
        return self._population.parent_fitness[: self._population.n_alive[0]].copy()
