"""The failures that a user can cause. Each message is one line that names the cause."""


class RtkError(Exception):
    """The base of every error that rtk raises on purpose."""


class UsageError(RtkError):
    """The options are wrong or contradict each other."""


class DataError(RtkError):
    """The input, or a model file, cannot be used."""


class BadLineError(DataError):
    """The input cannot be read past some line, and everything before that is sound."""


class UpstreamError(DataError):
    """An earlier command of the pipeline failed. The message is its own."""


class UnmetError(RtkError):
    """The scores were written, and fall short of what was required."""


class StopSignalError(Exception):
    """No failure: all is in order, and the process should now end as this signal would have ended it."""

    def __init__(self, number: int) -> None:
        self.number = number


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
