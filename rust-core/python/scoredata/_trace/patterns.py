"""Python's regular expressions, restated in the syntax that the library reads.

Each class of characters is spelled out as Python itself matches it, so that the two engines need not
agree on what a word character is, or on case.
"""

from __future__ import annotations

import functools
import importlib
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from .tape import Node, forbid, node, unknown, watched_by

_IS_NEW = sys.version_info >= (3, 11)
PARSER = importlib.import_module("re._parser" if _IS_NEW else "sre_parse")
COMPILER = importlib.import_module("re._compiler" if _IS_NEW else "sre_compile")
SURROGATES = range(0xD800, 0xE000)


@functools.cache
def alphabet() -> str:
    """Every code point, each at its own position."""
    return "".join(map(chr, range(sys.maxunicode + 1)))


def literal(text: str) -> str:
    return "".join(it if it.isascii() and it.isalnum() else f"\\x{{{ord(it):x}}}" for it in text)


def _class(spans: Iterable[tuple[int, int]]) -> str:
    ends = []
    for start, stop in spans:
        parts = (start, min(stop, SURROGATES.start)), (max(start, SURROGATES.stop), stop)
        ends += [(chr(low), chr(high - 1)) for low, high in parts if low < high]
    ranges = (literal(low) + ("" if low == high else f"-{literal(high)}") for low, high in ends)
    return f"[{''.join(ranges) or 'a&&b'}]"


@functools.cache
def class_where(test: Callable[[str], bool]) -> str:
    """The class of the characters that pass a test."""
    with watched_by(None):
        flags = bytes(map(test, alphabet()))
    return _class(it.span() for it in re.finditer(b"\x01+", flags))


def class_of_letters(letters: Iterable[str]) -> str:
    flags = bytearray(sys.maxunicode + 1)
    with watched_by(None):
        for it in letters:
            flags[ord(it)] = 1
    return _class(it.span() for it in re.finditer(b"\x01+", flags))


_CLASSES: dict[tuple[str, int], str] = {}


def _class_of(item: Any, flags: int) -> str:
    key = repr(item), flags
    if key not in _CLASSES:
        runs = PARSER.parse("x+", flags)
        runs[0][1][2][0] = item
        _CLASSES[key] = _class(
            it.span() for it in COMPILER.compile(runs, flags).finditer(alphabet())
        )
    return _CLASSES[key]


class Pattern:
    """A regular expression that is applied to a text.

    `is_arrow` says that pandas hands it to Arrow, to which `\\w`, `\\d` and `\\b` are ASCII's.
    """

    def __init__(self, text: Node, pattern: Any, flags: int = 0, is_arrow: bool = False):
        self.compiled = re.compile(pattern, flags)
        self._text, self._is_arrow = text, is_arrow
        parsed = PARSER.parse(self.compiled.pattern, self.compiled.flags)
        self._may_be_empty = parsed.getwidth()[0] == 0
        self.source = self._restate(parsed, self.compiled.flags)

    def search(self, start: bool = False, end: bool = False) -> Node:
        return node("matches", self._text, texts=[self._anchored(start, end)])

    def group(self, number: int, start: bool = False, end: bool = False) -> Node:
        return node("extract", self._text, numbers=[number], texts=[self._anchored(start, end)])

    def count(self) -> Node:
        if self._may_be_empty:
            unknown("counting a pattern that matches the empty text")
        return node("match_count", self._text, texts=[self.source])

    def substitute(self, template: Any, most: int = -1, is_literal: bool = False) -> Node:
        if not isinstance(template, str) or (self._may_be_empty and template):
            unknown("a replacement by a function, or of a pattern that matches the empty text,")
        pieces, groups = [template], []
        if not is_literal and "\\" in template:
            # Python expands the template over a match in which each group is one private character.
            marks = [chr(0xF0000 + it) for it in range(self.compiled.groups + 1)]
            names = {number: f"?P<{name}>" for name, number in self.compiled.groupindex.items()}
            ahead = "".join(f"({names.get(at, '')}.)" for at in range(1, len(marks)))
            match: Any = re.match(f".(?={ahead})", "".join(marks))
            parts = re.split(f"([{marks[0]}-{marks[-1]}])", match.expand(template))
            pieces, groups = parts[::2], [marks.index(it) for it in parts[1::2]]
        return node("substitute", self._text, numbers=[most, *groups], texts=[self.source, *pieces])

    def _anchored(self, start: bool, end: bool) -> str:
        return "\\A" * start + f"(?:{self.source})" + "\\z" * end

    def _restate(self, items: Any, flags: int) -> str:
        return "".join(self._item(item, flags) for item in items)

    def _item(self, item: Any, flags: int) -> str:
        name, given = str(item[0]), item[1]
        if name == "LITERAL" and not flags & re.IGNORECASE:
            return literal(chr(given))
        if name in ("LITERAL", "NOT_LITERAL", "IN", "ANY"):
            is_ascii = self._is_arrow and "CATEGORY" in repr(item)
            return _class_of(item, flags & ~re.UNICODE | re.ASCII if is_ascii else flags)
        if name == "BRANCH":
            return f"(?:{'|'.join(self._restate(it, flags) for it in given[1])})"
        if name == "SUBPATTERN":
            group, added, removed, inner = given
            return f"({'' if group else '?:'}{self._restate(inner, (flags | added) & ~removed)})"
        if name in ("MAX_REPEAT", "MIN_REPEAT"):
            least, most, inner = given
            if most > 1 and inner.getwidth()[0] == 0:
                unknown("a pattern that repeats what may be empty")
            count = f"{{{least},{'' if most == PARSER.MAXREPEAT else most}}}"
            return f"(?:{self._restate(inner, flags)}){count}{'?' * (name == 'MIN_REPEAT')}"
        if name == "AT":
            return self._anchor(str(given), flags)
        unknown("a pattern that looks ahead, behind or back")

    def _anchor(self, name: str, flags: int) -> str:
        if name == "AT_BOUNDARY" and (self._is_arrow or flags & re.ASCII):
            return r"(?-u:\b)"
        if name == "AT_BOUNDARY":
            words = _class_of(PARSER.parse(r"\w")[0], re.UNICODE)
            self._forbid(f"[\\w~~{words}]", "holds a mark or a symbol beside which \\b")
            return r"\b"
        if name in ("AT_BEGINNING", "AT_END") and flags & re.MULTILINE:
            return "(?m:^)" if name == "AT_BEGINNING" else "(?m:$)"
        if name == "AT_END" and not self._is_arrow:
            self._forbid(r"\n\z", "ends in a line break, before which $")
        if name == "AT_NON_BOUNDARY":
            unknown("\\B in a pattern")
        return r"\A" if "BEGINNING" in name else r"\z"

    def _forbid(self, source: str, what: str) -> None:
        forbid(node("matches", self._text, texts=[source]), f"{what} is not followed")
