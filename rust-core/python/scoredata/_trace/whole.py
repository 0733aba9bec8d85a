"""What depends on other rows, or on the clock. It may be printed, and is refused once it is used."""

from __future__ import annotations

from typing import Any, NoReturn

from .tape import IN_FIT, Node, State, both, here, negate, refuse, some_row

OPERATORS = "add sub mul truediv floordiv mod pow and or xor"


class Whole:
    """Something that no single row determines."""

    __array_priority__ = __pandas_priority__ = 10_000

    def __init__(self, what: str, advice: str = IN_FIT):
        self._what, self._advice, self._place = what, advice, here()

    def _as_value(self, *_: Any, **__: Any) -> NoReturn:
        refuse(self._what, self._advice, self._place)

    __iter__ = __len__ = __index__ = __float__ = __array__ = __contains__ = _as_value

    def __bool__(self) -> bool:
        return self._as_value()

    def _same(self, *others: Any, **_: Any) -> Any:
        if any(hasattr(type(it), "_cells") for it in others):
            self._as_value()
        return self

    __call__ = __getitem__ = __neg__ = __abs__ = __round__ = __invert__ = __array_ufunc__ = _same

    def _compare(self, name: str, other: Any) -> Any:
        return self._same(other)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __format__(self, _: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return "<of all rows>"


for _name in OPERATORS.split():
    setattr(Whole, f"__{_name}__", Whole._same)
    setattr(Whole, f"__r{_name}__", Whole._same)
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Whole, f"__{_name}__", lambda self, other, name=_name: self._compare(name, other))


def of_rows(what: str) -> Whole:
    return Whole(f"{what} depends on other rows")


def _is_about_zero(name: str, other: Any) -> bool | None:
    """Whether a comparison of a count says that it is above 0, or that it is 0; else None."""
    answers = {("gt", 0): True, ("ne", 0): True, ("ge", 1): True}
    answers |= {("eq", 0): False, ("le", 0): False, ("lt", 1): False}
    return answers.get((name, other)) if type(other) is int else None


class Some(Whole):
    """Whether a condition holds in some row, or in none; or in how many."""

    def __init__(self, condition: Node, is_none: bool = False):
        super().__init__("a summary of a whole column depends on other rows")
        self._condition, self._is_none = both(State.tape.reach, condition), is_none

    def __bool__(self) -> bool:
        return some_row(self._condition) != self._is_none

    def _same(self, *others: Any, **_: Any) -> Any:
        return Whole(self._what)._same(*others)

    def __getattr__(self, name: str) -> Any:
        if name in (("all", "item") if self._is_none else ("any", "sum", "item")):
            return lambda *_, **__: self
        return Whole(self._what).__getattr__(name)

    def _compare(self, name: str, other: Any) -> Any:
        is_some = _is_about_zero(name, other)
        if is_some is None:
            return self._same(other)
        return Some(self._condition, self._is_none == is_some)


for _name in [*OPERATORS.split(), *(f"r{it}" for it in OPERATORS.split()), "getitem", "invert"]:
    setattr(Some, f"__{_name}__", Some._same)


def every_row(condition: Node, mask: Node | None) -> Some:
    return Some(both(mask, negate(condition)), is_none=True)


class Count(Whole):
    """The number of rows."""

    def __init__(self, mask: Node | None = None):
        super().__init__("the number of rows depends on other rows")
        self._mask = mask

    def __bool__(self) -> bool:
        return self._mask is None or bool(Some(self._mask))

    def _same(self, *others: Any, **_: Any) -> Any:
        return Whole(self._what)._same(*others)

    def _compare(self, name: str, other: Any) -> Any:
        if isinstance(other, Count) and other._mask is self._mask:
            return name in ("eq", "le", "ge")
        is_some = _is_about_zero(name, other)
        return self._same(other) if is_some is None else bool(self) == is_some


for _name in [*OPERATORS.split(), *(f"r{it}" for it in OPERATORS.split())]:
    setattr(Count, f"__{_name}__", Count._same)


class Index(Whole):
    """The labels of the rows. They only line columns up."""

    def __init__(self, mask: Node | None = None):
        super().__init__("the index is no column of the table", "Make it one, and use that")
        self._mask = mask

    def copy(self) -> Index:
        return self

    def __getitem__(self, mask: Any) -> Any:
        cells = mask._cells() if hasattr(type(mask), "_cells") else []
        if [it.kind for it in cells] != ["bool"]:
            return Whole(self._what, self._advice)
        return Index(both(self._mask, cells[0].node))
