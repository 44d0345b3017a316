"""The names of the months in the main European languages."""

import re
import unicodedata

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# English, German, French, Spanish, Italian, Portuguese, Dutch, Nordic, Polish and Russian.
_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari styczeń stycznia январь января",
    "february februar février febrero febbraio fevereiro februari luty lutego февраль февраля",
    "march märz maerz mrz mars marzo março maart mrt marts marzec marca март марта",
    "april avril abril aprile kwiecień kwietnia апрель апреля",
    "may mai mayo maggio maio mei maj maja май мая",
    "june juni juin junio giugno junho czerwiec czerwca июнь июня",
    "july juli juillet julio luglio julho lipiec lipca июль июля",
    "august août agosto augustus augusti sierpień sierpnia август августа",
    "september septembre septiembre settembre setembro wrzesień września сентябрь сентября",
    "october oktober octobre octubre ottobre outubro październik października октябрь октября",
    "november novembre noviembre novembro listopad listopada ноябрь ноября",
    "december dezember décembre diciembre dicembre dezembro desember grudzień grudnia "
    "декабрь декабря",
)
_WORD = re.compile(r"([^\W\d_]{3,})\.?")
_FILLER = re.compile(r"(?<= )del? |(?<=\d)(?:er|[º°])| ?[rг]\.$", re.IGNORECASE)


def _spellings() -> dict[str, int]:
    """Each name, with and without its accents, whole and cut to three or four letters."""
    months: dict[str, set[int]] = {}
    for number, names in enumerate(_NAMES, 1):
        bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", names))
        for name in f"{names} {bare}".split():
            for spelling in (name, name[:3], name[:4]):
                months.setdefault(spelling, set()).add(number)
    return {spelling: min(numbers) for spelling, numbers in months.items() if len(numbers) == 1}


MONTH_NUMBERS = _spellings()


def in_english(cell: str) -> str:
    """A date with its month's name as `%b` has it. `Set 1` is a label, so it needs two digits."""

    def translated(word: re.Match[str]) -> str:
        number = MONTH_NUMBERS.get(word[1].lower())
        return MONTHS[number - 1] if number else word[0]

    if not re.search(r"\d\d", cell):
        return cell
    return _WORD.sub(translated, _FILLER.sub("", unicodedata.normalize("NFC", cell)))
