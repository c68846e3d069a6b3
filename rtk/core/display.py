"""Text as it is shown in columns."""

import unicodedata


def display_width(text: str) -> int:
    """A Chinese character takes the room of two letters."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
