"""Users' text, made safe to show."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """The text with its control characters spelt out, so that no terminal or page obeys them."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
