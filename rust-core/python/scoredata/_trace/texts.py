"""The methods of `str`, for one row. Each passes a gap on."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .numbers import EXACT
from .patterns import Pattern, alphabet, class_where, literal
from .tables import from_codes
from .tape import Node, both, call, case, forbid, missing, negate, node, unknown, watched_by
from .values import OBJECT, Value, lift, typed

END = 2**53
MOST_WIDTH = 1000
TESTS = ("isdigit", "isdecimal", "isnumeric", "isalpha", "isalnum", "isspace")
CASED = range(1, 0xD800), range(0xE000, 0x1F000)


def is_arrow(dtype: Any) -> bool:
    return str(getattr(dtype, "storage", "")).startswith("pyarrow")


def _text(made: Node) -> Value:
    return typed(made, "text")


def _constant(text: Any) -> str:
    value = lift(text)
    if not value.is_constant or value.kind != "text":
        unknown("a method of a text with an argument that is no constant text")
    return str(text)


def _matches(text: Node, source: str) -> Value:
    return typed(node("matches", text, texts=[source]), "bool")


@functools.cache
def _answers(dtype: Any, method: str) -> dict[str, Any]:
    """What a method of a column gives for each character. Arrow's rules are not quite Python's."""
    letters = [it for span in CASED for it in alphabet()[span.start : span.stop]]
    with watched_by(None):
        return dict(zip(letters, getattr(pd.Series(letters, dtype=dtype).str, method)().tolist()))


@functools.cache
def _differing(dtype: Any, method: str) -> str:
    """The characters for which those rules differ."""
    own = _answers(dtype, method).items() if is_arrow(dtype) else ()
    return "".join(letter for letter, answer in own if answer != getattr(letter, method)())


@functools.cache
def _spaces(dtype: Any) -> str:
    spaces = {it for it in alphabet()[:0x3001] if it.isspace()}
    return "".join(sorted(spaces ^ set(_differing(dtype, "strip"))))


def _is_oddly_cased(letter: str) -> bool:
    return letter.title() != letter.upper() or len(letter.upper()) > 1


def _is_cased(letter: str) -> bool:
    return letter.islower() or letter.isupper()


def _is_not_upper(letter: str) -> bool:
    return not ("A" + letter).isupper()


def _is_not_lower(letter: str) -> bool:
    return not ("a" + letter).islower()


def join(*parts: Any) -> Value:
    values = [lift(it) for it in parts]
    if any(it.kind != "text" for it in values):
        unknown("joining a text to what is no text")
    nodes = [it.node for it in values if it.node.texts != ("",) or it.node.op != "text"]
    model = next((it for it in values if not it.is_constant), values[0]).plain
    made = functools.reduce(lambda a, b: node("join", a, b), nodes or [values[0].node])
    examples = [it.example for it in values]
    return model.at(
        made, gap=np.nan, example=None if None in examples else "".join(map(str, examples))
    )


def spell(value: Value) -> Node:
    """`str` of a number, a truth or a text."""
    if value.kind == "bool":
        return from_codes(value.node, ["False", "True"]).node
    if value.kind == "int":
        is_odd = call(
            "less",
            0,
            call(
                "absolute",
                call(
                    "subtract", value.node, call("clamp", call("trunc", value.node), -EXACT, EXACT)
                ),
            ),
        )
        forbid(is_odd, "is no whole number of at most 53 bits, but is spelled as one")
        return node("spell_integer", value.node)
    if value.kind == "float" and value.number_type.itemsize == 8:
        return node("spell_float", value.node)
    if value.kind not in ("text", "gap"):
        node("operands", value.node)
        unknown(f"the text of a value of the type {value.dtype}")
    return node("text") if value.kind == "gap" else value.node


@dataclass(frozen=True)
class Parts:
    """The list that `split` gives."""

    text: Node
    separator: str
    cuts: int
    from_end: bool

    def item(self, position: int) -> Value:
        numbers = [self.cuts, self.from_end, position]
        return _text(node("part", self.text, numbers=numbers, texts=[self.separator]))

    def joined(self, separator: str) -> Value:
        if self.from_end and self.cuts >= 0:
            unknown("joining what rsplit gives")
        own = self.text if self.separator else Text(self.text).lstrip().node
        own = own if self.separator or self.cuts >= 0 else Text(own).rstrip().node
        pattern = Pattern(own, re.escape(self.separator) or r"\s+")
        return _text(pattern.substitute(separator, self.cuts, is_literal=True))

    def count(self) -> Value:
        numbers = [self.cuts, self.from_end]
        return typed(node("part_count", self.text, numbers=numbers, texts=[self.separator]), "int")


def partition(text: Node, separator: str) -> tuple[Value, ...]:
    parts, empty = Parts(text, separator, 1, False), lift("").node
    head, tail = parts.item(0).node, parts.item(1).node
    absent = case(missing(text), text, empty)
    return (
        _text(head),
        _text(case(missing(tail), absent, lift(separator).node)),
        _text(node("coalesce", tail, absent)),
    )


def without_accents(text: Node, form: Any) -> Value:
    """`normalize`, and then `encode` as ASCII with the other characters ignored."""
    letters = (it for span in CASED for it in alphabet()[max(span.start, 128) : span.stop])
    with watched_by(None):
        table = {
            ord(it): unicodedata.normalize(form, it).encode("ascii", "ignore").decode()
            for it in letters
        }
    plain = Text(text).translate({key: it for key, it in table.items() if it}).node
    return _text(node("substitute", plain, numbers=[-1], texts=[r"[^\x00-\x7f]+", ""]))


class Text:
    """A text in a column of some type, with those methods that `str` and `Series.str` share."""

    def __init__(self, text: Node, dtype: Any = OBJECT):
        self.text, self.dtype = text, dtype

    def method(self, name: str) -> Callable[..., Any] | None:
        if name in TESTS:
            return lambda: self._test(name, f"\\A{class_where(getattr(str, name))}+\\z")
        is_own = name in vars(Text) and not name.startswith("_") and name != "method"
        return getattr(self, name) if is_own else None

    def _forbid(self, letters: str, method: str) -> None:
        flaw = node("matches", self.text, texts=[letters])
        forbid(flaw, f"holds a rare character for which {method} is not followed")

    def _test(self, name: str, source: str) -> Value:
        if odd := _differing(self.dtype, name):
            self._forbid(f"[{literal(odd)}]", name)
        return _matches(self.text, source)

    def _cased(self, name: str) -> Value:
        if not is_arrow(self.dtype) or not _differing(self.dtype, name):
            return _text(node(name, self.text))
        return self.translate(
            {ord(it): to for it, to in _answers(self.dtype, name).items() if it != to}
        )

    def lower(self) -> Value:
        return self._cased("lower")

    def upper(self) -> Value:
        return self._cased("upper")

    def casefold(self) -> Value:
        return self.translate(
            {ord(it): to for it, to in _answers(OBJECT, "casefold").items() if it != to}
        )

    def title(self) -> Value:
        odd, cased = class_where(_is_oddly_cased), class_where(_is_cased)
        self._forbid(f"(?:\\A|[^{cased}]){odd}|{cased}[Σİ]", "title")
        return _text(node("title", self.text))

    def capitalize(self) -> Value:
        self._forbid(f"\\A{class_where(_is_oddly_cased)}|(?s:.)[Σİ]", "capitalize")
        first, rest = self.slice(0, 1).node, self.slice(1).node
        return _text(node("join", node("upper", first), node("lower", rest)))

    def isupper(self) -> Value:
        others = f"[^{class_where(_is_not_upper)}]*"
        return self._test("isupper", f"\\A{others}{class_where(str.isupper)}{others}\\z")

    def islower(self) -> Value:
        others = f"[^{class_where(_is_not_lower)}]*"
        return self._test("islower", f"\\A{others}{class_where(str.islower)}{others}\\z")

    def translate(self, table: dict[int, Any]) -> Value:
        others = [chr(it) if isinstance(it, int) else it or "" for it in table.values()]
        return _text(node("translate", self.text, texts=["".join(map(chr, table)), *others]))

    def _letters(self, given: Any) -> list[str]:
        return [_spaces(self.dtype) if given is None else _constant(given)]

    def lstrip(self, to_strip: Any = None) -> Value:
        return _text(node("strip_start", self.text, texts=self._letters(to_strip)))

    def rstrip(self, to_strip: Any = None) -> Value:
        return _text(node("strip_end", self.text, texts=self._letters(to_strip)))

    def strip(self, to_strip: Any = None) -> Value:
        return Text(self.lstrip(to_strip).node, self.dtype).rstrip(to_strip)

    def slice(self, start: Any = None, stop: Any = None, step: Any = None) -> Value:
        if step not in (None, 1):
            unknown("a slice of a text with a step")
        return _text(node("slice", self.text, numbers=[start or 0, END if stop is None else stop]))

    def get(self, i: int) -> Value:
        letter = self.slice(i, i + 1 or None).node
        return _text(case(call("equal", letter, node("text", texts=[""])), node("text"), letter))

    def len(self) -> Value:
        return typed(node("length", self.text), "int")

    def find(self, sub: Any) -> Value:
        return typed(node("find", self.text, texts=[_constant(sub)]), "int")

    def _any_of(self, texts: Any) -> str:
        texts = texts if isinstance(texts, tuple) else [texts]
        return f"(?:{'|'.join(literal(_constant(it)) for it in texts)})"

    def startswith(self, pat: Any) -> Value:
        return _matches(self.text, f"\\A{self._any_of(pat)}")

    def endswith(self, pat: Any) -> Value:
        return _matches(self.text, f"{self._any_of(pat)}\\z")

    def removeprefix(self, prefix: Any) -> Value:
        return _text(Pattern(self.text, f"\\A{re.escape(_constant(prefix))}").substitute("", 1))

    def removesuffix(self, suffix: Any) -> Value:
        return _text(Pattern(self.text, f"{re.escape(_constant(suffix))}\\Z").substitute("", 1))

    def _filling(self, width: int, letter: str) -> Node:
        if width > MOST_WIDTH:
            unknown(f"padding to more than {MOST_WIDTH} characters")
        return from_codes(self.len().node, [letter * (width - it) for it in range(width)], "").node

    def ljust(self, width: int, fillchar: str = " ") -> Value:
        return _text(node("join", self.text, self._filling(width, fillchar)))

    def rjust(self, width: int, fillchar: str = " ") -> Value:
        return _text(node("join", self._filling(width, fillchar), self.text))

    def zfill(self, width: int) -> Value:
        signed = join(self.slice(0, 1), _text(self._filling(width, "0")), self.slice(1))
        has_sign = self.startswith(("+", "-")).node
        return _text(case(has_sign, signed.node, self.rjust(width, "0").node))


def holds(text: Node, part: Value) -> Value:
    """`part in text`."""
    if not part.is_constant:
        return typed(node("contains", text, part.node), "bool")
    found = Text(text).find(part.example).node
    return typed(case(missing(text), np.nan, call("at_most", 0, found)), "bool")


def compare(name: str, a: Node, b: Node) -> Node:
    """One of NumPy's comparisons of two texts."""
    if name in ("equal", "not_equal"):
        return call("equal", a, b) if name == "equal" else negate(call("equal", a, b))
    a, b = (b, a) if name.startswith("greater") else (a, b)
    if name.endswith("equal"):
        return both(both(negate(missing(a)), negate(missing(b))), negate(node("precedes", b, a)))
    return call("equal", node("precedes", a, b), 1)
