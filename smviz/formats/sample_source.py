"""The forms in which the public functions take traces."""

import os

from smviz.core.arguments import make_type_error
from smviz.core.sample import Sample
from smviz.formats.dataframes import from_dataframe, is_dataframe
from smviz.formats.traces import read_sample

SampleSource = Sample | str | os.PathLike[str]


def to_sample(traces: object, parameter: str) -> Sample:
    """Convert a `Sample`, a path or a DataFrame to a `Sample`. Errors name `parameter`."""
    if isinstance(traces, Sample):
        return traces
    if isinstance(traces, str | os.PathLike):
        return read_sample(traces)
    if is_dataframe(traces):
        return from_dataframe(traces)
    hint = "get one from Sample.from_words(accepted, rejected) or all_words(language, max_length)"
    raise make_type_error(parameter, "a Sample or the path of a trace file", traces, hint)
