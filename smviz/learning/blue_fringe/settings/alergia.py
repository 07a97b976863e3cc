"""The parameters of the Alergia test, and their defaults."""

from dataclasses import dataclass

from smviz.core.errors import InputError

LARGE_SAMPLE_THRESHOLD = 50_000


@dataclass(frozen=True)
class Alergia:
    """Parameters of the test that two states' frequencies come from one distribution.

    Parameters
    ----------
    alpha
        The significance level, in (0, 1]. A larger value rejects more merges.
    depth
        Test only the pairs at most this many edges from the trial's first pair. None tests all.
    stopping
        Whether to compare the stopping probabilities as well as the edge probabilities.

    Raises
    ------
    InputError
        If `alpha` or `depth` is out of range.
    """

    alpha: float = 0.001
    depth: int | None = None
    stopping: bool = True

    def __post_init__(self) -> None:
        if not 0 < self.alpha <= 1:
            raise InputError(f"alpha must be above 0 and at most 1, got {self.alpha}")
        if self.depth is not None and self.depth < 0:
            raise InputError(f"the Alergia depth must be >= 0, got {self.depth}")


AUTHORS_ALERGIA = Alergia(alpha=0.001, depth=0, stopping=False)
"""The test parameters of the paper's reference implementation."""


def get_default_alergia(method: str, traces: int) -> Alergia:
    """Return the default test parameters, which `benchmarks/choose_defaults.py` selected.

    With many `traces`, a large alpha rejects so many merges that an interfix graph stays large.
    """
    if method == "prefix":
        return Alergia(alpha=0.2, depth=1)
    return Alergia(alpha=0.1 if traces <= LARGE_SAMPLE_THRESHOLD else 0.003, depth=0)
