"""The stand-in for a NumPy array or a sparse matrix, of which one axis runs over the rows."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import across, numbers, operations
from .branches import is_looping
from .scalars import cell
from .stand import Stand, combine, mask_of, spread
from .tape import Node, both, only, refuse, unknown
from .values import OBJECT, Value, choose, lift
from .whole import Count, Index, Whole, of_rows

ROWS = 5
"""The rows of the labelled arrays on which NumPy itself shows where it moves each cell."""


def _objects(cells: Iterable[Any], shape: Any) -> Any:
    cells = list(cells)
    made = np.empty(len(cells), object)
    for at, it in enumerate(cells):
        made[at] = it
    return made.reshape(shape)


class Places(tuple[Any, ...]):
    """The rows and the columns in which a matrix is true, as `numpy.where` gives them."""

    mask: Any


class Array(Stand):
    """Its grid holds one row, and views share that."""

    _real = np.ndarray

    def __init__(self, grid: Any, axis: int = 0, mask: Node | None = None):
        self._grid, self._axis, self._mask = grid, axis, mask
        self._rank = 1 if grid.ndim == 1 else 3

    @staticmethod
    def of(cells: list[Value], mask: Node | None = None, is_flat: bool = False) -> Array:
        return Array(_objects(cells, -1 if is_flat else (1, len(cells))), 0, mask)

    def _cells(self) -> list[Value]:
        return list(self._grid.flat)

    def _with(self, cells: list[Value], mask: Node | None) -> Any:
        return Array(_objects(cells, self._grid.shape), self._axis, mask)

    def _row(self) -> Any:
        cells = [cell(it, it.dtype != OBJECT) for it in self._cells()]
        return cells[0] if self.ndim == 1 else cells

    def _grid_of(self, operand: Any, ndim: int) -> Any:
        """An operand as an array of one row, whose axis of rows must meet this one's."""
        from_end = self._axis - self.ndim
        if isinstance(operand, Whole):
            operand._as_value()
        if isinstance(operand, Stand) and operand._rank:
            own = as_array(operand)
            if own._axis - own.ndim != from_end:
                refuse("two arrays meet so that each row meets other rows", "Add the missing axis")
            return own._grid
        grid = (
            _objects([operand], ())
            if isinstance(operand, Stand) or not np.ndim(operand)
            else np.asarray(operand)
        )
        if grid.ndim >= -from_end and grid.shape[from_end] != 1:
            refuse("an array has a value for each position, so it depends on other rows")
        if grid.dtype != OBJECT:
            # An array's type counts in full, unlike that of a lone constant.
            grid = _objects((operations.inferred(lift(it)) for it in grid.flat), grid.shape)
        return grid

    def _lead(self, operands: Iterable[Any]) -> Stand:
        shape = np.broadcast_shapes(*(self._grid_of(it, 0).shape for it in operands))
        return Array(np.broadcast_to(self._grid, shape), self._axis + len(shape) - self.ndim)

    def _spread(self, operand: Any) -> list[Any]:
        return list(np.broadcast_to(self._grid_of(operand, 0), self._grid.shape).flat)

    def _become(self, other: Any) -> Any:
        self[...] = other
        return self

    @property
    def ndim(self) -> int:
        return int(self._grid.ndim)

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(
            Count(self._mask) if at == self._axis else it for at, it in enumerate(self._grid.shape)
        )

    @property
    def dtype(self) -> Any:
        types = {it.dtype if isinstance(it.dtype, np.dtype) else OBJECT for it in self._cells()}
        return np.result_type(*types or [float])

    @property
    def T(self) -> Any:
        return Array(self._grid.T, self.ndim - 1 - self._axis, self._mask)

    def _split(self, key: Any) -> tuple[Any, int, Node | None]:
        """A key without its mask of rows, where the rows' axis then lies, and that mask."""
        keys = list(key) if type(key) is tuple else [key]
        spare = self.ndim - sum(it is not None and it is not ... for it in keys)
        at = next((at for at, it in enumerate(keys) if it is ...), len(keys))
        keys[at : at + 1] = [slice(None)] * spare
        place = [at for at, it in enumerate(keys) if it is not None][self._axis]
        rows, mask = keys[place], None
        if isinstance(rows, Stand):
            keys[place], mask = slice(None), mask_of(rows)
        elif isinstance(rows, Index):
            keys[place], mask = slice(None), rows._mask
        elif not isinstance(rows, slice) or rows != slice(None):
            of_rows("picking rows by position")._as_value()
        return (
            tuple(keys),
            sum(it is None or np.ndim(it) > 0 or isinstance(it, slice) for it in keys[:place]),
            mask,
        )

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Stand) and len(key._cells()) > 1 or type(key) is int and not self._axis:
            return of_rows("picking cells of several rows")
        keys, axis, mask = self._split(key)
        if mask is None:
            return Array(self._grid[keys], axis, self._mask)
        return Array(self._grid[keys].copy(), axis, both(self._mask, mask))

    def __setitem__(self, key: Any, item: Any) -> None:
        key = key.mask if isinstance(key, Places) else key
        if isinstance(key, Stand) and len(key._cells()) > 1:
            self[...] = combine(operations.where, key, item, self)
            return
        keys, axis, mask = self._split(key)
        target = Array(self._grid[keys], axis)
        made = []
        for old, new in zip(target._cells(), spread(target, item, mask)):
            with only(mask):
                new = lift(new)
                is_number = old.dtype != OBJECT and old.kind in ("bool", "int", "float")
                new = numbers.to_type(new, old.dtype) if is_number else operations.cast(new, OBJECT)
            made.append(new if mask is None else choose(mask, new, old))
        self._grid[keys] = _objects(made, target._grid.shape)

    def __iter__(self) -> Any:
        if not self._axis:
            return super().__iter__()
        return (self[at] for at in range(self._grid.shape[0]))

    def astype(self, dtype: Any, **_: Any) -> Any:
        is_text = (
            operations.real_type(dtype).kind in "OU"
            and np.dtype(getattr(dtype, "_real", dtype)) != OBJECT
        )
        return (
            self._each(operations.as_numpy_text) if is_text else self._each(operations.cast, dtype)
        )

    def clip(self, min: Any = None, max: Any = None) -> Any:
        return combine(functools.partial(numbers.clip, skips_gaps=False), self, min, max)

    def round(self, decimals: int = 0) -> Any:
        return round(self, decimals)

    def _summary(
        self, name: str, axis: Any = None, keepdims: bool = False, skips: bool = False, **more: Any
    ) -> Any:
        if axis is None or axis % self.ndim == self._axis:
            return self._of_all_rows(name)
        axis, dtype = axis % self.ndim, more.pop("dtype", None)
        lines = np.moveaxis((self.astype(dtype) if dtype else self)._grid, axis, -1)
        with only(self._mask):
            cells = [
                across.summary(name, list(lines[at]), skips, **more)
                for at in np.ndindex(lines.shape[:-1])
            ]
        grid = _objects(cells, lines.shape[:-1])
        if keepdims:
            return Array(np.expand_dims(grid, axis), self._axis, self._mask)
        return Array(grid, self._axis - (axis < self._axis), self._mask)


def _add_summary(name: str) -> None:
    setattr(Array, name, lambda self, *given, **more: self._summary(name, *given, **more))


def _add_move(name: str) -> None:
    def move(self: Array, *given: Any, **more: Any) -> Any:
        return moved(lambda it, *rest: getattr(it, name)(*rest, **more), self, *given)

    setattr(Array, name, move)


for _name in set(across.NAMES) - {"count", "median"}:
    _add_summary(_name)
for _name in ("reshape", "ravel", "flatten", "squeeze", "transpose", "take", "swapaxes"):
    _add_move(_name)


class Sparse(Stand):
    """A sparse matrix. It can be made dense, stacked or passed on."""

    def __init__(self, cells: list[Value]):
        from scipy import sparse

        self._columns, self._real = cells, sparse.csr_matrix

    def _cells(self) -> list[Value]:
        return self._columns

    def _with(self, cells: list[Value], mask: Node | None) -> Any:
        return Sparse(cells)

    def _operate(self, function: Any, *operands: Any) -> Any:
        unknown("arithmetic on a sparse matrix")

    @property
    def shape(self) -> tuple[Any, ...]:
        return Count(), len(self._columns)

    def toarray(self) -> Array:
        return Array.of(self._columns)

    def astype(self, dtype: Any, **_: Any) -> Any:
        return self._each(operations.cast, dtype)

    todense, tocsr, tocsc = toarray, Stand.copy, Stand.copy


def as_array(thing: Any, dtype: Any = None, **_: Any) -> Any:
    """`numpy.asarray`."""
    if (
        type(thing) in (list, tuple)
        and len(thing) == 1
        and is_looping()
        and not getattr(thing[0], "_rank", 0)
    ):
        made = Stand.functions["of_one_row"](thing)
    elif type(thing) in (list, tuple):
        made = moved(np.array, thing)
    elif type(thing) is Array or not thing._rank:
        made = thing
    else:
        cells = operations.in_one_array(thing._cells())
        made = Array.of(cells, thing._mask, is_flat=thing.ndim == 1)
    return made if dtype is None else made.astype(dtype)


def moved(function: Callable[..., Any], *arguments: Any, **settings: Any) -> Any:
    """Calls a function that only moves cells, on labels, and reads off where each went."""
    cells: list[Value] = []
    masks: set[Node | None] = set()

    def labelled(thing: Any) -> Any:
        if type(thing) in (list, tuple):
            return type(thing)(map(labelled, thing))
        if not isinstance(thing, Stand):
            return ROWS if isinstance(thing, Count) else thing
        own = as_array(thing)
        numbered = np.arange(len(cells), len(cells) + own._grid.size).reshape(own._grid.shape)
        cells.extend(own._cells())
        masks.add(own._mask)
        rows = np.arange(ROWS).reshape([ROWS if at == own._axis else 1 for at in range(own.ndim)])
        return 1j + numbered * ROWS + rows

    labels = function(*labelled(arguments), **settings)
    which, row = np.divmod(labels.real.astype(int), ROWS)
    for axis in range(labels.ndim if len(masks) == 1 and (labels.imag == 1).all() else 0):
        ends = [np.moveaxis(it, axis, -1) for it in (which, row)]
        if (
            ends[1].shape[-1] == ROWS
            and (ends[1] == range(ROWS)).all()
            and (ends[0] == ends[0][..., :1]).all()
        ):
            first = which.take([0], axis)
            own = operations.in_one_array([cells[it] for it in first.flat], by_pandas=False)
            return Array(_objects(own, first.shape), axis, masks.pop())
    refuse("an array is rearranged so that its rows mix", "Keep one row of it for each row given")
