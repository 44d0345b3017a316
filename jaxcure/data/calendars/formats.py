"""The `strptime` formats that a date could be in, and parsing by one of them."""

import re
from contextlib import suppress

import pandas as pd
import pyarrow as pa

from jaxcure.data.calendars.spellings import ISO
from jaxcure.data.calendars.zones import fitting_zone
from jaxcure.data.reading.cells import CLOCK, MONTH, matches, quoted, replaced, spread
from jaxcure.errors import InputError

Formats = dict[str, bool]
"""Each format, and whether it is a usual one. A rare one must make better sense to count."""

_TIME = re.compile(rf"({CLOCK})( ?[ap]m)?( ?(?:z|[-+]\d\d:?(?:\d\d)?))?$", re.IGNORECASE)
_ZONE = r" ?(?:Z|[-+]\d\d:?(?:\d\d)?)$"
_OFFSET = r":\d\d(?:\.\d+)?(?: ?[APap][Mm])?" + _ZONE
_END_OF_DAY = r"([ T]|^\d{8})24((?::?00){0,2})$"
_WIDTHS = {"Y": 4, "G": 4, "j": 3, "q": 1} | dict.fromkeys("ymdHMSV", 2)


def formats_of(cell: str) -> Formats:
    """Every format that a date written like this one could have."""
    if re.fullmatch(ISO, cell, re.IGNORECASE):
        return {"ISO8601": True}
    if period := re.fullmatch(r"(\d{4}|\d\d)-([QW])\d+(-\d)?", cell):
        year = "%Y" if len(period[1]) == 4 else "%y"
        return {f"{year}-Q%q" if period[2] == "Q" else "%G-W%V" + "-%u" * bool(period[3]): True}
    day, time = cell.replace("%", ""), ""
    if clock := _TIME.search(day):
        digits, half, zone = (part or "" for part in clock.groups())
        day = day[: clock.start()]
        time = ("%I" if half else "%H") + ":%M" + ":%S" * (digits.count(":") - 1)
        time += ".%f" * ("." in digits) + re.sub(r"\S+", "%p", half) + re.sub(r"\S+", "%z", zone)
    day, named = re.subn(MONTH, "%b", day, count=1, flags=re.IGNORECASE)
    fields = re.findall(r"\d+", day)
    if not fields or named + len(fields) not in (2, 3):
        return {}
    template = re.sub(r"\d+", "%{}", re.sub("[{}]", "", day)) + time
    return {
        template.format(*order): usual for order, usual in _orders(fields, day, bool(named)).items()
    }


def _orders(fields: list[str], day: str, has_month_name: bool) -> Formats:
    """What the numbers of a date may stand for, as the letters of their codes."""
    year_first, is_short = len(fields[0]) > 2, all(len(field) <= 2 for field in fields)
    if has_month_name and len(fields) == 1:
        return {"y" if is_short else "Y": True}
    if has_month_name:
        return {"Yd": True} if year_first else {"dy" if is_short else "dY": True}
    if len(fields) == 2:
        if is_short:
            return {"my": True}
        periods = {"Ym": True, "Yq": False, "GV": False}
        return periods if year_first else {order[::-1]: usual for order, usual in periods.items()}
    if year_first:
        return {"Ymd": True}
    if is_short:
        return {"dmy": True, "mdy": "." not in day, "ymd": "-" in day}
    return {"dmY": True, "mdY": "." not in day}


def digit_count(form: str) -> int:
    """The length of a date in a format that makes it look like a number, and 0 for any other."""
    if not re.fullmatch(rf"(?:%[{''.join(_WIDTHS)}])+|%[mV]\.%[YG]|%[YG]\.%[mqV]", form):
        return 0
    return sum(_WIDTHS[code] for code in re.findall(r"%(.)", form)) + form.count(".")


def parse(text: pd.Series, form: str) -> pd.Series:
    """NaT where a cell does not fit. Beside `strptime`'s codes, `%q` is the quarter."""
    if form == "ISO8601":
        with suppress(pa.ArrowInvalid):  # several times faster, for whole dates without a zone
            dates = pa.array(text).cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
            return pd.Series(dates, text.index, name=text.name)
    text = _with_zeros(text, form)
    if "%q" in form:
        dates = _strptime(text, form.replace("%q", "%m"))
        months = dates.to_numpy("datetime64[M]") + 2 * (dates.dt.month.fillna(1).to_numpy(int) - 1)
        return pd.Series(months.astype("datetime64[us]"), text.index, name=text.name).where(
            dates.dt.month <= 4
        )
    if re.search("%[VWU]", form) and not re.search("%[uwaA]", form):  # a week starts on Monday
        text, form = text + " 1", (form.replace("%Y", "%G") if "%V" in form else form) + " %u"
    dates = _strptime(text, form)
    if (dates.isna() & text.notna()).any() and (late := matches(text, f".*{_END_OF_DAY}")).any():
        midnights = _strptime(replaced(text, _END_OF_DAY, r"\100\2"), form)
        return midnights.mask(late, midnights + pd.Timedelta(days=1))
    return dates


def _with_zeros(text: pd.Series, form: str) -> pd.Series:
    """Put back the zeros that a spreadsheet drops from what it takes for a number."""
    width = digit_count(form)
    if width and "." not in form:
        return text.str.zfill(width).where(text.str.len().between(width - 1, width))
    if width and form[-1] in "YG":
        return replaced(text + "000", r"^(\d+\.\d{4})0*$", r"\1")
    if width and matches(spread(text), r"\d+\.0\d").any():  # then 2020.1 is October
        return replaced(text, r"(\.\d)$", r"\10")
    return text


def _strptime(text: pd.Series, form: str) -> pd.Series:
    """Offsets that change with the clocks give a zone that they fit."""
    # pandas would take "now", "today" and, as ISO, a bare year among full dates.
    loose = text.str.len() < 6 if form == "ISO8601" else text.isin(["now", "today"])
    text = text.mask(loose) if loose.any() else text
    can_be_zoned = form == "ISO8601" or "%z" in form
    zoned = text.str.contains(_OFFSET) if can_be_zoned else None
    try:
        if zoned is None or not zoned.any() or _has_one_offset(text, zoned):
            return pd.to_datetime(text, format=form, errors="coerce")
        instants = pd.to_datetime(text.where(zoned), format=form, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"{quoted(form)} is not a date format: {error}") from error
    clocks = replaced(text, _ZONE, "")
    local = pd.to_datetime(clocks, format=form.removesuffix("%z").rstrip(), errors="coerce")
    return instants.dt.tz_convert(fitting_zone(instants, local))


def _has_one_offset(text: pd.Series, zoned: pd.Series) -> bool:
    return zoned[text.notna()].all() and replaced(text, f"^.*?({_ZONE})", r"\1").nunique() == 1
