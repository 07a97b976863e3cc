"""Order the events of each trace by their timestamps."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

import numpy as np

from smviz.core.arrays import Longs
from smviz.core.cancelling import iter_with_checkpoints
from smviz.core.errors import AmbiguousInputError
from smviz.formats.text import quote_excerpt

_MISSING = frozenset(["", "NaT", "NaN", "nan", "NA", "N/A", "null", "NULL", "None"])
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_TIME = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*"
    r"(?:z|utc|gmt)?\s*(?:([-+])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_ADVICE = "choose another time column, or “none” to keep the order of the file"


def _parse_number(text: str) -> float:
    """Integers stay exact: a float cannot hold nanoseconds since 1970."""
    return int(text) if text.isdecimal() else float(text.replace(",", "."))


def _parse_date(text: str, field_order: str) -> int:
    """Return the day number. A four-digit year or a month's name overrides `field_order`."""
    fields = re.findall(r"\d+|[a-z]{3,}", text.lower())
    if len(fields) == 4 and fields[0].isalpha():  # a weekday
        del fields[0]
    if len(fields) != 3:
        raise ValueError(text)
    if fields[0].isalpha():
        field_order = "mdy"
    elif len(fields[0]) == 4:
        field_order = "ymd"
    elif fields[1].isalpha():
        field_order = "dmy"
    year, month, day = (fields[field_order.index(name)] for name in "ymd")
    month_number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
    century = 0 if len(year) > 2 else 2000 if int(year) < 69 else 1900  # as strptime's %y
    return date(century + int(year), month_number, int(day)).toordinal()


@lru_cache(1 << 17)
def _parse_time(text: str) -> float:
    """Return the seconds since midnight, in UTC if `text` has a time zone."""
    if not text:
        return 0
    if not (match := _TIME.match(text)):
        raise ValueError(text)
    hours, minutes, seconds, half_day, sign, zone_hours, zone_minutes = match.groups("")
    hour = int(hours) % 12 + (12 if half_day in "pP" else 0) if half_day else int(hours)
    minute = 60 * hour + int(minutes)
    if sign:
        minute -= int(sign + "1") * (60 * int(zone_hours) + int(zone_minutes or 0))
    return 60 * minute + float(seconds.replace(",", ".") or 0)


def _parse_local(texts: list[str], line_numbers: Sequence[int]) -> list[np.ndarray]:
    """Return the seconds as day/month and as month/day, for each that fits every timestamp."""
    colons = [text.find(":") for text in texts]
    cuts = [max(i - 2, 0) if i >= 0 else len(t) for t, i in zip(texts, colons, strict=True)]
    dates = [text[:cut] for text, cut in zip(texts, cuts, strict=True)]
    seconds: list[float] = []
    with suppress(ValueError):
        times = (text[cut:].lstrip() for text, cut in zip(texts, cuts, strict=True))
        seconds.extend(map(_parse_time, iter_with_checkpoints(times)))
    readings, valid_count = [], 0
    for field_order in "dmy", "mdy":
        days: dict[str, int] = {}
        try:
            for text in iter_with_checkpoints(dict.fromkeys(dates)):
                days[text] = _parse_date(text, field_order) if text else 0
        except (ValueError, OverflowError):
            valid_count = max(valid_count, dates.index(text))
        else:
            readings.append(86400 * np.fromiter(map(days.__getitem__, dates), np.int64))
            valid_count = len(texts)
    if (index := min(valid_count, len(seconds))) < len(texts):
        raise AmbiguousInputError(
            f"expected a timestamp such as 2021-03-01 12:00:00, or a number, in one form for all "
            f"events, but found {quote_excerpt(texts[index])}; {_ADVICE}",
            line=line_numbers[index],
            option="time_column",
        )
    return [day_seconds + np.array(seconds) for day_seconds in readings]


def _parse_column(texts: list[str], line_numbers: Sequence[int]) -> list[np.ndarray]:
    """Return comparable values for each reading that fits every timestamp."""
    with suppress(ValueError):
        return [np.array(list(map(_parse_number, iter_with_checkpoints(texts))))]
    with suppress(ValueError, TypeError):  # TypeError: only some values have a time zone
        first = datetime.fromisoformat(texts[0].replace("/", "-"))
        values = (
            datetime.fromisoformat(text.replace("/", "-")) for text in iter_with_checkpoints(texts)
        )
        return [np.array([(value - first).total_seconds() for value in values])]
    return _parse_local(texts, line_numbers)


def order_events(
    trace_indices: Longs, timestamps: list[str], line_numbers: Sequence[int], notices: list[str]
) -> Longs:
    """Return the event indices by trace and then by time. Ties keep the order of the file."""
    file_order = np.argsort(trace_indices, kind="stable")
    has_time = np.array([text not in _MISSING for text in timestamps], np.bool_)
    if not has_time.any():
        return file_order
    timed = np.flatnonzero(has_time)
    timed_lines = np.array(line_numbers)[timed].tolist()
    readings = _parse_column([text for text in timestamps if text not in _MISSING], timed_lines)
    order, *other_orders = (timed[np.lexsort((keys, trace_indices[timed]))] for keys in readings)
    for other_order in other_orders:
        if (differs := order != other_order).any():
            index = min(order[differs][0], other_order[differs][0])
            raise AmbiguousInputError(
                f"{quote_excerpt(timestamps[index])} may be day/month or month/day, "
                "and the order of the "
                f"events depends on which; write the dates as year-month-day, {_ADVICE}",
                line=line_numbers[index],
                option="time_column",
            )
    is_timed = has_time[file_order]
    reordered = np.unique(trace_indices[order[order != file_order[is_timed]]])
    if len(untimed := np.flatnonzero(~has_time & np.isin(trace_indices, reordered))):
        raise AmbiguousInputError(
            "the event has no timestamp, and the other events of its trace are not in time order; "
            f"enter one, {_ADVICE}",
            line=line_numbers[untimed[0]],
            option="time_column",
        )
    if len(reordered):
        notices.append(f"Traces whose events were sorted by time: {len(reordered):,}.")
    file_order[is_timed] = order
    return file_order
