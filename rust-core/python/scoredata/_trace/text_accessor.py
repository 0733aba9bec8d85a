"""`Series.str`."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from . import texts
from .accessors import Only
from .patterns import Pattern
from .stand import Stand, combine, holds_stand
from .tape import case, missing, only, unknown
from .values import OBJECT, Value, choose, is_gap, lift, typed
from .whole import Whole

MOST_PARTS = 16


class Texts:
    """`Series.str`."""

    def __init__(self, column: Any):
        value = column._value
        while value.parts:
            # To these methods, what is no text is a gap.
            condition, *parts = value.parts
            value = choose(
                condition, *(it if it.kind in ("text", "mixed") else np.nan for it in parts)
            )
            if value.parts and all(it.kind != "text" for it in parts):
                unknown("a method of texts on mixed values")
        if value.kind != "text":
            raise AttributeError("Can only use .str accessor with string values!")
        self._column, self._value = column, value.plain
        self._text = texts.Text(value.node, self._value.dtype)

    def _ask(self, items: list[Any], name: str, *given: Any, **settings: Any) -> Any:
        """What pandas itself makes of some texts, or gaps."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return getattr(pd.Series(items, dtype=self._value.dtype).str, name)(*given, **settings)

    def _traced(self, name: str, make: Callable[..., Value], *given: Any, **settings: Any) -> Any:
        """pandas says which type the result has, and what becomes of a gap."""
        if holds_stand([given, settings]):
            unknown(f"str.{name} with a column as an argument")
        value = self._value
        example = value.example if isinstance(value.example, str) else "a"
        own, gap = (
            self._ask([example], name, *given, **settings),
            self._ask([example, value.gap], name, *given, **settings)[1],
        )
        with only(self._column._mask):
            made = make()
        if not is_gap(gap):
            made = made.at(case(missing(value.node), lift(gap).node, made.node))
        dtype = (
            value.dtype if made.kind == "text" else made.dtype if own.dtype == OBJECT else own.dtype
        )
        made = replace(made, dtype=dtype, gap=gap if is_gap(gap) else np.nan, example=own[0])
        return self._column._with([made], self._column._mask)

    def __getattr__(self, name: str) -> Any:
        method = self._text.method(name)
        if not method:
            getattr(pd.Series.str, name)
            unknown(f"str.{name}")

        def traced(*given: Any, **settings: Any) -> Any:
            own = {key: it for key, it in settings.items() if key != "na"}
            return self._traced(name, lambda: method(*given, **own), *given, **settings)

        return traced

    def __getitem__(self, key: Any) -> Any:
        return (
            self.slice(key.start, key.stop, key.step) if isinstance(key, slice) else self.get(key)
        )

    def pad(self, width: int, side: str = "left", fillchar: str = " ") -> Any:
        return getattr(self, {"left": "rjust", "right": "ljust", "both": "center"}[side])(
            width, fillchar
        )

    def _pattern(self, name: str, pat: Any, *given: Any, **settings: Any) -> Pattern:
        flags = settings.get("flags", 0) | (
            0 if settings.get("case") in (None, True) else re.IGNORECASE
        )
        is_arrow = False
        if texts.is_arrow(self._value.dtype):
            # Only some calls go to Arrow, to which no accented letter is a word character.
            probe: Any = re.compile(r"\w", pat.flags) if isinstance(pat, re.Pattern) else r"\w"
            found = self._ask(["é"], name, probe, *given, **settings)[0]
            is_arrow = found == "é" or not found and name != "replace"
        return Pattern(self._value.node, pat, flags, bool(is_arrow))

    def _search(self, name: str, pat: Any, *given: Any, **settings: Any) -> Any:
        settings |= dict(zip(["case", "flags", "na", "regex"], given))

        def make() -> Value:
            if settings.get("regex", True):
                found = self._pattern(name, pat, **settings).search(
                    name != "contains", name == "fullmatch"
                )
                return typed(found, "bool")
            if settings.get("case", True):
                return texts.holds(self._value.node, lift(pat))
            return texts.holds(texts.Text(self._value.node).upper().node, lift(pat.upper()))

        return self._traced(name, make, pat, **settings)

    def contains(self, pat: Any, *given: Any, **settings: Any) -> Any:
        return self._search("contains", pat, *given, **settings)

    def match(self, pat: Any, *given: Any, **settings: Any) -> Any:
        return self._search("match", pat, *given, **settings)

    def fullmatch(self, pat: Any, *given: Any, **settings: Any) -> Any:
        return self._search("fullmatch", pat, *given, **settings)

    def count(self, pat: Any, **settings: Any) -> Any:
        return self._traced(
            "count",
            lambda: typed(self._pattern("count", pat, **settings).count(), "int"),
            pat,
            **settings,
        )

    def replace(self, pat: Any, repl: Any, n: int = -1, **settings: Any) -> Any:
        def make() -> Value:
            is_literal = not settings.get("regex", False)
            if is_literal:
                flags = re.IGNORECASE if settings.get("case") is False else 0
                pattern = Pattern(self._value.node, re.escape(pat), flags)
            else:
                probe = r"\g<0>x" if r"\g<" in str(repl) else "x"
                pattern = self._pattern("replace", pat, probe, **settings)
            return typed(pattern.substitute(repl, n, is_literal), "text")

        return self._traced("replace", make, pat, repl, n, **settings)

    def extract(self, pat: Any, flags: int = 0, expand: bool = True) -> Any:
        example = self._value.example if isinstance(self._value.example, str) else "a"
        real, mask = self._ask([example], "extract", pat, flags), self._column._mask
        with only(mask):
            pattern = Pattern(self._value.node, pat, flags)
        cells = [
            self._part(pattern.group(at + 1), np.nan, example=it)
            for at, it in enumerate(real.iloc[0])
        ]
        if expand or len(cells) > 1:
            return Stand.kinds["Frame"](list(real.columns), cells, mask)
        return self._column._with(cells, mask)

    def _part(self, made: Any, gap: Any, example: Any = None) -> Value:
        own: Value = self._value
        return own.at(
            made,
            gap=gap if own.dtype == OBJECT else own.gap,
            example=None if is_gap(example) else example,
        )

    def split(
        self,
        pat: Any = None,
        n: int = -1,
        expand: bool = False,
        regex: Any = None,
        from_end: bool = False,
    ) -> Any:
        text, cuts = self._value.node, n if n and n > 0 else -1
        if not from_end and pat is not None and (regex or (regex is None and len(pat) > 1)):
            pattern = Pattern(text, pat)
            if pattern.compiled.groups:
                unknown("a split at a pattern with groups")
            text, pat = pattern.substitute("\0", cuts, is_literal=True), "\0"
        parts = Split(self, texts.Parts(text, pat or "", cuts, from_end))
        return parts.expanded(cuts) if expand else parts

    def get_dummies(self, sep: str = "|") -> Any:
        return Stand.functions["tags"](self._column, sep)

    def partition(self, sep: str = " ") -> Any:
        cells = [self._part(it.node, np.nan) for it in texts.partition(self._value.node, sep)]
        return Stand.kinds["Frame"](range(3), cells, self._column._mask)

    def findall(self, pat: Any, flags: int = 0) -> Any:
        count = typed(Pattern(self._value.node, pat, flags).count(), "int")
        column = self._column._with([count], self._column._mask)
        return Only("findall", str=Only("findall", len=lambda: column))

    def normalize(self, form: str) -> Any:
        def encode(encoding: str, errors: str = "strict") -> Any:
            if (encoding.lower(), errors, form[-1]) != ("ascii", "ignore", "D"):
                unknown("this way to encode a text")
            made = self._part(texts.without_accents(self._value.node, form).node, np.nan)
            return Only(
                "encode",
                str=Only(
                    "encode", decode=lambda *_: self._column._with([made], self._column._mask)
                ),
            )

        return Only("normalize", str=Only("normalize", encode=encode))

    def rsplit(self, pat: Any = None, n: int = -1, expand: bool = False) -> Any:
        return self.split(pat, n, expand, from_end=True)

    def cat(self, others: Any = None, sep: str = "", na_rep: Any = None) -> Any:
        if others is None:
            return Whole("joining the texts of a whole column depends on other rows")
        others = others if type(others) in (list, tuple) else [others]
        columns = [
            it
            for other in [self._column, *others]
            for it in (other._columns() if other.ndim == 2 else [other])
        ]
        columns = columns if na_rep is None else [it.fillna(na_rep) for it in columns]
        return combine(texts.join, *[it for column in columns for it in (sep or "", column)][1:])


class Split:
    """A column of the lists that `str.split` gives, and its own `str`."""

    def __init__(self, source: Texts, parts: texts.Parts):
        self._source, self._parts, self.str = source, parts, self

    def _column(self, value: Value) -> Any:
        return self._source._column._with([value], self._source._column._mask)

    def get(self, position: Any, gap: Any = np.nan) -> Any:
        if type(position) is not int:
            unknown("a slice of split's result")
        return self._column(self._source._part(self._parts.item(position).node, gap))

    __getitem__ = get

    def len(self) -> Any:
        return self._column(self._parts.count())

    def join(self, sep: str) -> Any:
        return self._column(self._source._part(self._parts.joined(sep).node, np.nan))

    def apply(self, function: Any) -> Any:
        parts = self._parts
        split = "rsplit" if parts.from_end else "split"
        whole = self._column(self._source._value.at(parts.text))
        own = Stand.kinds["Column"].in_functions.get(id(function), function)
        return whole.apply(
            lambda it: own(
                getattr(it, split)(parts.separator or None, parts.cuts)
                if isinstance(it, str)
                else it
            )
        )

    map = apply

    def expanded(self, cuts: int) -> Any:
        count = cuts + 1 if cuts > 0 else MOST_PARTS
        cells = [self.get(at, None)._value for at in range(count)]
        frame = Stand.kinds["Frame"](list(range(count)), cells, self._source._column._mask)
        frame._is_ragged = cuts <= 0
        return frame

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        unknown(f"{name} of split's result")
