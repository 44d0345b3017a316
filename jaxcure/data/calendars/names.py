"""What the name of a column says about time."""

import re

PARTS = {
    "year": "year|yr|yyyy|jahr|année|annee|año|anno|ano|jaar|år|rok",
    "quarter": "quarter|qtr|quartal|trimestre|kwartaal|kvartal",
    "month": "month|mon|mo|mm|monat|mois|mes|mese|mês|maand|månad|måned|miesiąc",
    "week": "week|wk|kw|woche|semaine|semana|settimana",
    "day": "day|dy|dd|tag|jour|día|dia|giorno|dag",
    "hour": "hour|hr|hh|hhmm|stunde",
    "minute": "minute",
}
DAY = "date|datum|fecha"
_PERIOD = "(?:year|yr)?(?:month|week|quarter)|monat|mois|mes|kw|woche|quartal|period|periode"
DATE = rf"{DAY}|{_PERIOD}|day|time|timestamp|datetime|epoch|ds|dt|ts|y+m+d*h*|y+w+"
_TIME = rf"{DATE}|year|yr|jahr|année|año|hour|t"
# After one of these, a word for time only qualifies an amount: revenue to date, cost per day.
_QUALIFIERS = {"to", "per", "pro", "par", "por", "by", "a", "this", "last"}


def names_time(name: object, words: str = _TIME) -> bool:
    """Whether a column is named after a time. `words` is a pattern, or a key of `PARTS`."""
    pattern = f"(?:year|yr)?(?:{PARTS[words]})" if words in PARTS else words
    for word in _words(name):
        if word in _QUALIFIERS:
            break
        if re.fullmatch(pattern, word):
            return True
    return False


def is_called(name: object, words: str) -> bool:
    """Whether the name is that of a time itself, as `order date` is and `date revenue` is not."""
    own = _words(re.sub(r"[(\[].*| of .*", "", str(name).replace("_", " ")))
    own = [
        word for word in own if not re.fullmatch("utc|gmt|local|unix|id|key|[mnu]?s|sec.*", word)
    ]
    return names_time(name, words) and bool(own) and bool(re.fullmatch(f"{words}|stamp", own[-1]))


def _words(name: object) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return re.findall(r"[^\W\d_]+", spaced.lower())
