"""What all stand-ins share: operators, NumPy's hooks, and lining operands up."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NoReturn

import numpy as np

from . import across, numbers, operations
from .branches import Running
from .tape import Node, both, either, only, refuse, unknown
from .values import Value, choose, lift
from .whole import Count, Some, Whole, every_row, of_rows

BINARY: dict[str, Any] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.true_divide,
}
BINARY |= {"floordiv": np.floor_divide, "mod": np.remainder, "pow": np.power}
BINARY |= {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
COMPARISONS = {"eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal}
COMPARISONS |= {"gt": np.greater, "ge": np.greater_equal}
UNARY = {"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert}
REDUCTIONS = {"add": "sum", "multiply": "prod", "maximum": "max", "minimum": "min"}
REDUCTIONS |= {"logical_or": "any", "logical_and": "all"}
OF_OTHER_ROWS = """agg aggregate argsort autocorr bfill corr cov cummax cummin cumprod cumsum describe
    diff drop_duplicates duplicated ewm expanding factorize ffill groupby head idxmax idxmin info
    interpolate item items kurt memory_usage mode nlargest nsmallest nunique
    pct_change pivot pivot_table ptp quantile rank resample rolling sample sem shift size skew
    sort_values tail to_dict unique value_counts iat at"""


class Loop(BaseException):
    """A step loops over the rows, and must be run again for each way through it."""


class Stand:
    """Stands in for a pandas or NumPy object, and says that it is of that class."""

    __array_priority__ = __pandas_priority__ = 9_000
    kinds: ClassVar[dict[str, Any]] = {}
    """The subclasses by name, for those that make each other."""
    functions: ClassVar[dict[str, Callable[..., Any]]] = {}
    """What NumPy's functions do with stand-ins, by name."""
    _real: Any = object
    _rank: float = 0
    """Of several operands, that of the highest rank decides the result's class."""
    _mask: Node | None = None
    """Which rows it has, if not all."""

    def __init_subclass__(cls) -> None:
        Stand.kinds[cls.__name__] = cls

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return self._real

    def _cells(self) -> list[Value]:
        raise NotImplementedError

    def _with(self, cells: list[Value], mask: Node | None) -> Any:
        """One of the same shape."""
        raise NotImplementedError

    def _lead(self, operands: Iterable[Any]) -> Stand:
        """One in the shape of what it makes with some operands."""
        return self

    def _spread(self, operand: Any) -> list[Any]:
        """An operand's value or constant for each cell."""
        if type(operand) is list and len(operand) == 1:
            operand = operand[0]
        if isinstance(operand, Stand) and len(operand._cells()) == 1:
            return operand._cells() * len(self._cells())
        if isinstance(operand, Whole):
            operand._as_value()
        if isinstance(operand, Stand) or (np.ndim(operand) and np.size(operand) != 1):
            refuse("an operand has a value for each position, so it depends on other rows")
        return [np.ravel(operand)[0] if np.ndim(operand) else operand] * len(self._cells())

    def _each(self, function: Callable[..., Value], *arguments: Any, **settings: Any) -> Any:
        return combine(lambda cell: function(cell, *arguments, **settings), self)

    def _operate(self, function: Any, *operands: Any) -> Any:
        return combine(lambda *cells: operations.apply(function, *cells), *operands)

    def _become(self, other: Any) -> Any:
        """Takes on another's content, as after `+=`."""
        return other

    def _of_all_rows(self, name: str) -> Whole:
        cells = self._cells()
        if name in ("any", "all") or (name == "sum" and all(it.kind == "bool" for it in cells)):
            truth = across.summary("all" if name == "all" else "any", cells, skips=True).node
            return every_row(truth, self._mask) if name == "all" else Some(both(self._mask, truth))
        return of_rows(f"the {name} of a column")

    # `_add_operators` sets these and the others.
    __mod__: Callable[..., Any]
    __floordiv__: Callable[..., Any]
    __truediv__: Callable[..., Any]

    def __array_ufunc__(self, function: Any, method: str, *operands: Any, **more: Any) -> Any:
        if method == "reduce" and function.__name__ in REDUCTIONS:
            return Stand.functions[REDUCTIONS[function.__name__]](*operands, **{"axis": 0, **more})
        if function is np.matmul:
            return Stand.functions["dot"](*operands)
        out, mask, dtype = more.pop("out", None), more.pop("where", True), more.pop("dtype", None)
        if method != "__call__" or more or (mask is not True and not out):
            unknown(f"this call of numpy.{function.__name__}")
        if dtype is not None:
            operands = tuple(it.astype(dtype) if isinstance(it, Stand) else it for it in operands)
        result = combine(lambda *cells: operations.apply(function, *cells), *operands)
        if not out:
            return result
        return out[0]._become(combine(operations.where, mask, result, out[0]))

    def __array_function__(self, function: Any, _: Any, arguments: Any, settings: Any) -> Any:
        name = function.__name__
        if name in Stand.functions:
            return Stand.functions[name](*arguments, **settings)
        if name.removeprefix("nan") in [*OF_OTHER_ROWS.split(), "percentile", "sort"]:
            return of_rows(f"numpy.{name}")
        unknown(f"numpy.{name}")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        unknown("handing a column to compiled code")

    def __bool__(self) -> bool:
        raise ValueError("The truth value of a column is ambiguous. Use any() or all().")

    def __len__(self) -> int:
        return Count(self._mask)._as_value()

    def __iter__(self) -> Any:
        if self._mask is not None or (Running.path and Running.path is not Running.loop):
            refuse("this loop over rows cannot be recorded", "Use apply or map with a function")
        if not Running.path:
            raise Loop
        yield self._row()

    def _row(self) -> Any:
        """What a loop over the rows is given."""
        unknown("this loop over rows")

    def tolist(self) -> list[Any]:
        return [list(it) if self._rank > 2 else it for it in Stand.__iter__(self)]

    to_list = tolist

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._real, name):
            raise AttributeError(f"{self._real.__name__!r} object has no attribute {name!r}")
        if name in OF_OTHER_ROWS.split():
            return of_rows(name)
        return Whole(
            f"{self._real.__name__}.{name} cannot be recorded", "Use what docs/export.md lists"
        )

    def __round__(self, places: int = 0) -> Any:
        return self._each(numbers.round_to, places)

    def __copy__(self) -> Any:
        return self._with(self._cells(), self._mask)

    def __deepcopy__(self, _: Any) -> Any:
        return self.__copy__()

    def __matmul__(self, other: Any) -> Any:
        return Stand.functions["dot"](self, other)

    def __repr__(self) -> str:
        return f"<stand-in for a {self._real.__name__}>"

    def copy(self, *_: Any, **__: Any) -> Any:
        return self.__copy__()

    def dot(self, other: Any) -> Any:
        return self @ other


def _add_operators(name: str, function: Any) -> None:
    setattr(Stand, f"__{name}__", lambda self, *other: self._operate(function, self, *other))
    if name in BINARY:
        setattr(Stand, f"__r{name}__", lambda self, it: self._operate(function, it, self))
        setattr(
            Stand, f"__i{name}__", lambda self, it: self._become(self._operate(function, self, it))
        )


for _name, _function in {**BINARY, **COMPARISONS, **UNARY}.items():
    _add_operators(_name, _function)


def spread(leader: Stand, operand: Any, mask: Node | None) -> list[Any]:
    """An operand's cells in the rows of a mask. In rows that it lacks, they are missing."""
    cells, own = leader._spread(operand), operand._mask if isinstance(operand, Stand) else None
    return cells if own is None or own is mask else [choose(own, it, np.nan) for it in cells]


def combine(function: Callable[..., Value], *operands: Any) -> Any:
    """Applies a function of cells to stand-ins and constants, lined up as pandas or NumPy would."""
    stands = [it for it in operands if isinstance(it, Stand)]
    leader = max(stands, key=lambda it: it._rank)._lead(operands)
    masks = list(dict.fromkeys(it._mask for it in stands))
    mask = None if None in masks else either(*filter(None, masks))
    columns = [spread(leader, it, mask) for it in operands]
    with only(mask):
        return leader._with([lift(function(*cells)) for cells in zip(*columns)], mask)


def mask_of(key: Any) -> Node:
    """The rows that a boolean column picks."""
    cells = key._cells()
    if [it.kind for it in cells] != ["bool"]:
        refuse("picking rows by their labels or positions depends on other rows")
    return both(key._mask, numbers.condition(cells[0]))


def holds_stand(thing: Any, depth: int = 3) -> bool:
    """Whether something is a stand-in, or a container of some."""
    if isinstance(thing, (Stand, Whole)):
        return True
    items = thing.values() if type(thing) is dict else thing if type(thing) in (list, tuple) else ()
    return depth > 0 and any(holds_stand(it, depth - 1) for it in items)
