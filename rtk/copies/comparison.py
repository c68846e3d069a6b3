"""Whether one document is a copy of another.

A repost adds, cuts or replaces whole passages, mostly at its ends. Two notices from one template have the same
passages, with other names or numbers filled in. Sizes are in bytes of UTF-8, in which Chinese and English say about
as much: a Chinese character is three.
"""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from rtk.copies.sketches import BETWEEN_CLAUSES, KEYS, Sketch

LEAST_SHARED = 33
SHARES, SHARES_UNDER_ONE_TITLE = (0.65, 0.4), (0.55, 0.25)
"""The least that two copies share: of the shorter one, and of the longer."""
ALIKE_SHARE = 0.75
SHARE_UNDER_A_NEW_TITLE = 0.75
"""Of the later text. With more of its own it is a follow-up, which repeats the earlier story as its background."""
INSERTED_SHARE = 1 / 3
"""Of what two texts share: the most that may have been put in between."""
ENOUGH_FOR_ANOTHER_ENDING, ENOUGH_FOR_ANOTHER_HEADER = 36, 300
LONG_TEXT = 600
"""A text that shares this much may have any ending and any dateline."""
SHORT_NOTICE = 400
"""Texts that share less may differ in their meaning by one added word."""
SHARED_FOR_EACH_CORRECTION = 1200
LONGEST_PREFIX, LONGEST_NAME, LONGEST_HEADER = 6, 24, 180
SAME_WORDING, SAME_TITLE, TITLE_IN_BODY = 0.4, 0.6, 0.2
LEAST_SHARED_KEYS = 3
"""Of two full sets of keys. It spares most comparisons of texts that only quote the same sentence."""
MOST_CLAUSES = 2000
"""Only so many are compared, since the time can grow with their square."""

_REPOSTED = ("转发", "转载", "转", "快讯", "突发", "最新", "rt ")
_DIGITS = "0123456789.-+"
_NUMBER = re.compile(r"[-+]?\d[\d.]*")
_NUMERAL_OR_NEGATION = re.compile(r"[\d.一二两三四五六七八九十百千万亿-]+|[不未没非无]|没有| ?not? ?")
_PIECE = re.compile(r"(?=([^\x00-\x7f]{2}))|([a-z]{4,})")


class Difference(NamedTuple):
    """Two passages that stand in the same place: what each has of its own, between what they have alike."""

    before: str
    ours: str
    theirs: str
    after: str

    @staticmethod
    def between(ours: str, theirs: str) -> "Difference":
        if ours == theirs:
            return Difference(ours, "", "", "")
        before = "" if ours.endswith(theirs) or theirs.endswith(ours) else _common_start(ours, theirs)
        # A number is the same as a whole or not at all.
        if any(side.startswith(tuple(_DIGITS), len(before)) for side in (ours, theirs)):
            before = before.rstrip(_DIGITS)
        ours, theirs = ours.removeprefix(before), theirs.removeprefix(before)
        after = _common_start(ours[::-1], theirs[::-1])[::-1]
        if any(side.removesuffix(after).endswith(tuple(_DIGITS)) for side in (ours, theirs)):
            after = after.lstrip(_DIGITS)
        return Difference(before, ours.removesuffix(after), theirs.removesuffix(after), after)

    @property
    def replaces(self) -> bool:
        """Otherwise one side only adds to the other. A numeral or a negation inside a clause is no mere addition."""
        if self.ours and self.theirs:
            return True
        return bool(self.before and self.after and _NUMERAL_OR_NEGATION.fullmatch(self.ours + self.theirs))

    @property
    def adds_a_word(self) -> bool:
        """Inside a clause, where it may make another name: 印度央行 and 印度尼西亚央行."""
        return bool(self.before and self.after) and min(self.sizes) == 0 and max(self.sizes) <= LONGEST_NAME

    @property
    def sizes(self) -> tuple[int, int]:
        return _size(self.ours), _size(self.theirs)

    @property
    def changes_numbers(self) -> bool:
        ours, theirs = set(_NUMBER.findall(self.ours)), set(_NUMBER.findall(self.theirs))
        return bool(ours - theirs and theirs - ours)

    @property
    def fills_a_template(self) -> bool:
        """Whether it is a name or a number for another, or the same wording around such."""
        return (
            max(self.sizes) <= LONGEST_NAME or self.changes_numbers or _borne_out(self.ours, self.theirs) > SAME_WORDING
        )


def is_copy(ours: Sketch, theirs: Sketch) -> bool:
    """`ours` is the later one."""
    if _share_few_keys(ours, theirs):
        return False
    if ours.date and theirs.date and ours.date != theirs.date and _size(ours.body) < LONG_TEXT:
        return False  # Nothing else may tell one day's notice from the next.
    same_title = ours.title == theirs.title and _size(ours.title) >= LEAST_SHARED
    repeated = _repeated_share(ours.body, theirs.body, SHARES_UNDER_ONE_TITLE if same_title else SHARES)
    return repeated > 0 and _titles_agree(ours, theirs, repeated)


def is_alike(ours: Sketch, theirs: Sketch) -> bool:
    """Whether their wording is nearly the same, whatever the rest means."""
    if _share_few_keys(ours, theirs):
        return False
    sides = _clauses(ours.body), _clauses(theirs.body)
    longer = max(_size("".join(clauses)) for clauses in sides)
    return _shared(sides[0], _differences(*sides)) >= max(LEAST_SHARED, ALIKE_SHARE * longer)


def _share_few_keys(ours: Sketch, theirs: Sketch) -> bool:
    return len(ours.keys) == len(theirs.keys) == KEYS and len(set(ours.keys) & set(theirs.keys)) < LEAST_SHARED_KEYS


def _clauses(body: str) -> list[str]:
    return body.split(BETWEEN_CLAUSES, MOST_CLAUSES)[:MOST_CLAUSES]


def _shared(ours: list[str], differences: Iterable[Difference]) -> int:
    return _size("".join(ours)) - sum(_size(difference.ours) for difference in differences)


def _repeated_share(ours: str, theirs: str, shares: tuple[float, float]) -> float:
    """How much of our text is theirs, if the two differ only as a repost does. Otherwise 0."""
    sides = _clauses(ours), _clauses(theirs)
    shorter, longer = sorted(("".join(clauses) for clauses in sides), key=len)
    if shorter == longer:
        return 1
    shared = _size(shorter)
    of_shorter, of_longer = shares
    needed = max(LEAST_SHARED, of_shorter * shared, of_longer * _size(longer))
    if shared < needed:
        return 0
    if shared < SHORT_NOTICE and _lengthens_its_first_name(*sorted((ours, theirs), key=len)):
        return 0
    if not _holds(longer, shorter):
        differences = list(_differences(*sides))
        shared = _shared(sides[0], differences)
        if shared < needed or not _are_those_of_a_repost(differences, shared):
            return 0
    return shared / _size("".join(sides[0]))


def _lengthens_its_first_name(shorter: str, longer: str) -> bool:
    """As 南苏丹 does 苏丹. A header would be longer, or be a clause of its own."""
    added = longer.removesuffix(shorter)
    return (
        added != longer and BETWEEN_CLAUSES not in added and _size(added) <= LONGEST_PREFIX and added not in _REPOSTED
    )


def _holds(longer: str, shorter: str) -> bool:
    """As it is, and with no number cut in two, unless much more than the rest of that number is cut off."""
    before, found, after = longer.partition(shorter)
    joints = [before[-1:] + found[:1]]
    if _size(after) <= LONGEST_NAME:
        joints.append(found[-1:] + after[:1])
    return bool(found) and not any(len(joint) == 2 and _NUMBER.fullmatch(joint) for joint in joints)


def _are_those_of_a_repost(differences: list[Difference], shared: int) -> bool:
    edits, inserted = [], 0
    for place, difference in enumerate(differences):
        is_header = place == 0 and not difference.before
        is_ending = place == len(differences) - 1 and not difference.after
        if difference.adds_a_word and shared < SHORT_NOTICE:
            return False
        if not difference.replaces:
            inserted += 0 if is_header or is_ending else max(difference.sizes)
        elif place == 0 and _is_another_header(difference, shared):
            continue
        elif place < len(differences) - 1 or not _is_another_ending(difference, shared):
            edits.append(difference)
    return inserted <= INSERTED_SHARE * shared and _are_corrections(edits, shared)


def _differences(ours: list[str], theirs: list[str]) -> Iterator[Difference]:
    """Before, between and after the runs of equal clauses."""
    our_end = their_end = 0
    for our_start, their_start, size in SequenceMatcher(None, ours, theirs).get_matching_blocks():
        yield Difference.between("".join(ours[our_end:our_start]), "".join(theirs[their_end:their_start]))
        our_end, their_end = our_start + size, their_start + size


def _is_another_header(header: Difference, shared: int) -> bool:
    """A notice often opens with its only name, so this takes more than an ending."""
    longest_name = 2 * LONGEST_NAME if header.after or header.changes_numbers else LONGEST_NAME
    shorter, longer = sorted(header.sizes)
    return shared >= ENOUGH_FOR_ANOTHER_HEADER and longer > longest_name and shorter <= LONGEST_HEADER


def _is_another_ending(ending: Difference, shared: int) -> bool:
    if _size(ending.after) > LONGEST_NAME or max(ending.sizes) <= LONGEST_NAME:
        return False
    return shared >= LONG_TEXT or (shared >= ENOUGH_FOR_ANOTHER_ENDING and not ending.fills_a_template)


def _are_corrections(edits: list[Difference], shared: int) -> bool:
    """A long text may have a few words corrected, but not a number, nor one name throughout."""
    distinct = {(edit.ours, edit.theirs) for edit in edits}
    if len(distinct) < len(edits) or len(edits) * SHARED_FOR_EACH_CORRECTION > shared:
        return False
    return not any(edit.changes_numbers or min(edit.sizes) > LONGEST_HEADER for edit in edits)


def _titles_agree(ours: Sketch, theirs: Sketch, repeated: float) -> bool:
    """A repost may have a new title. But the same body can also be a site's notice, or a template without its name."""
    titles = Difference.between(*(one.title.replace(BETWEEN_CLAUSES, "") for one in (ours, theirs)))
    if not titles.replaces:
        return True
    if _size(titles.before + titles.after) >= max(titles.sizes) and titles.fills_a_template:
        return not titles.changes_numbers and (titles.ours in theirs.body or titles.theirs in ours.body)
    if repeated < SHARE_UNDER_A_NEW_TITLE and _borne_out(ours.title, theirs.title) < SAME_TITLE:
        return False
    return min(_borne_out(ours.title, theirs.body), _borne_out(theirs.title, ours.body)) > TITLE_IN_BODY


def _borne_out(words: str, text: str) -> float:
    """The share of its pairs of characters, and of its Latin words, that the text has."""
    pieces = [pair or word for pair, word in _PIECE.findall(words)]
    return sum(piece in text for piece in pieces) / max(len(pieces), 1)


def _common_start(ours: str, theirs: str) -> str:
    unequal = (place for place, (one, other) in enumerate(zip(ours, theirs)) if one != other)
    return ours[: next(unequal, len(theirs))]


def _size(text: str) -> int:
    return len(text.encode())
