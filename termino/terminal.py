"""Making users' text safe to print: a terminal acts on control characters."""

_DIRECTION_OVERRIDES = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
_VISIBLE = {
    **{code: chr(0x2400 + code) for code in range(32) if chr(code) not in "\t\n"},  # Unicode's pictures of them
    **dict.fromkeys((*range(0x7F, 0xA0), *_DIRECTION_OVERRIDES, *range(0xDC80, 0xDD00)), "\ufffd"),
    **dict.fromkeys(map(ord, "\r\f\v\x85"), "\n"),
}


def harmless(text: str) -> str:
    """The text with its lines and tabs, and a visible stand-in for every other control character."""
    return text.replace("\r\n", "\n").translate(_VISIBLE)


def one_line(text: str) -> str:
    return " ".join(harmless(text).split())
