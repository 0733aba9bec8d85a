"""Puts the tracer within reach of code that calls functions which offer no hook.

For the length of a trace, such a function is replaced in its module by one that takes stand-ins too,
and does as before with anything else. Traced code that holds it under a name of its own, or that names
a built-in such as `len`, finds the replacement among its globals.
"""

from __future__ import annotations

import builtins
import functools
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import CodeType, FrameType
from typing import Any

import numpy as np

from . import letters, lookups, numpy_functions, operations, pandas_functions, stdlib
from .arrays import Sparse, as_array, moved
from .branches import Running
from .stand import Stand, holds_stand
from .tape import State, is_users, is_users_function, refuse, watched_by
from .times import CLOCK
from .whole import Whole

ABSENT = object()
NOW = {"now", "today", "utcnow"}
SUMMARIES = "sum mean min max amin amax std median any all average nanmean nansum nanmin nanmax"
ON_THE_CLOCK = "it reads the clock, so tomorrow's answer would differ"


def replace_in(stack: ExitStack, owner: Any, name: str, new: Any) -> None:
    """Sets an attribute, or an item of a dict, until the stack closes."""
    is_dict = type(owner) is dict
    old = (owner if is_dict else vars(owner)).get(name, ABSENT)
    put, remove = (
        (owner.__setitem__, owner.__delitem__)
        if is_dict
        else (functools.partial(setattr, owner), functools.partial(delattr, owner))
    )
    stack.callback(remove, name) if old is ABSENT else stack.callback(put, name, old)
    put(name, new)


def _is_now(function: Any, text: Any = None) -> bool:
    is_text = isinstance(text, str) and not isinstance(text, Stand)
    return is_text and function.__name__ in ("Timestamp", "to_datetime") and text.lower() in NOW


def _either(real: Any, traced: Callable[..., Any]) -> Any:
    @functools.wraps(real)
    def either(*arguments: Any, **settings: Any) -> Any:
        if _is_now(real, *arguments[:1]):
            return Whole(ON_THE_CLOCK, CLOCK)
        if not holds_stand([*arguments, *settings.values()]):
            made = real(*arguments, **settings)
            is_table = real.__name__ in ("array", "asarray") and is_users(sys._getframe(1))
            return made.view(lookups.Table) if is_table else made
        if (
            arguments
            and isinstance(arguments[0], Whole)
            and real.__name__ not in ("zeros", "ones", "empty", "full")
        ):
            return arguments[0]
        return traced(*arguments, **settings)

    return either


class _Class(type):
    """Stands for a class, and makes a stand-in of stand-ins."""

    _real: Any
    _traced: Any

    def __call__(cls, *arguments: Any, **settings: Any) -> Any:
        if _is_now(cls, *arguments[:1]):
            return Whole(ON_THE_CLOCK, CLOCK)
        is_empty = cls.__name__ == "DataFrame" and not arguments and not settings
        if holds_stand([*arguments, *settings.values()]) or (
            is_empty and is_users(sys._getframe(1))
        ):
            return cls._traced(*arguments, **settings)
        return cls._real(*arguments, **settings)

    def __instancecheck__(cls, thing: Any) -> bool:
        return isinstance(thing, cls._real)

    def __subclasscheck__(cls, other: Any) -> bool:
        return issubclass(other, cls._real)

    def __getattr__(cls, name: str) -> Any:
        if name in NOW and is_users(sys._getframe(1)):
            return Whole(ON_THE_CLOCK, CLOCK)
        return getattr(cls._real, name)


def _class(real: Any, traced: Callable[..., Any]) -> Any:
    return _Class(real.__name__, (), {"_real": real, "_traced": staticmethod(traced)})


class _Columns:
    """`numpy.c_`."""

    real = np.c_

    def __getitem__(self, key: Any) -> Any:
        return (
            moved(np.column_stack, key if type(key) is tuple else (key,))
            if holds_stand(key)
            else self.real[key]
        )


class _Reducing:
    """A ufunc whose `reduce` takes a list of columns."""

    def __init__(self, real: np.ufunc):
        self._real = real
        self.reduce = _either(real.reduce, lambda it, **more: real.reduce(as_array(it), **more))

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        return self._real(*arguments, **settings)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


def _checked(array: Any, *_: Any, dtype: Any = "numeric", **settings: Any) -> Any:
    """scikit-learn's `check_array`."""
    if isinstance(array, Sparse):
        return array
    made, wanted = as_array(array).copy(), list(dtype) if type(dtype) in (list, tuple) else [dtype]
    if dtype == "numeric":
        wanted = [float] if made.dtype == object else [None]
    made = made if wanted[0] is None or made.dtype in wanted else made.astype(wanted[0])
    finite = settings.get("ensure_all_finite", settings.get("force_all_finite", True))
    if finite and made.dtype != object:
        operations.require_finite(made._cells(), takes_gaps=finite == "allow-nan")
    return made


def _validated(_: Any, X: Any, *__: Any, **settings: Any) -> Any:
    skips = settings.get("skip_check_array") or settings.get("cast_to_ndarray") is False
    return X if skips else _checked(X, **settings)


def _as_container(method: str, made: Any, given: Any, step: Any) -> Any:
    """What `set_output` does to the result of a user's `transform`."""
    output = sys.modules["sklearn.utils._set_output"]
    if output._get_output_config(method, step)[
        "dense"
    ] == "default" or not output._auto_wrap_is_configured(step):
        return made
    return pandas_functions.frame(made).set_axis(step.get_feature_names_out(), axis=1)


def _stacked(blocks: Any, *_: Any, dtype: Any = None, **__: Any) -> Any:
    made = Sparse(
        operations.in_one_array([cell for it in blocks for cell in it._cells()], by_pandas=False)
    )
    return made if dtype is None else made.astype(dtype)


def _seconds(real: Any) -> Any:
    return lambda: Whole(ON_THE_CLOCK, CLOCK) if is_users(sys._getframe(1)) else real()


def _replacements() -> Iterator[tuple[Any, str, Any]]:
    """Each owner, the name in it, and what takes its place."""
    full = numpy_functions.full
    functions: dict[str, dict[str, Any]] = {
        "pandas": pandas_functions.FUNCTIONS,
        "pandas.api.types": {
            "is_string_dtype": lambda it: it._cells()[0].kind == "text" and it.dtype != "category"
        },
        "math": stdlib.MATHS,
        "re": stdlib.EXPRESSIONS,
        "numpy": {
            "array": lambda it, dtype=None, **_: as_array(it, dtype).copy(),
            # Of a list of columns, NumPy asks no hook.
            **{name: Stand.functions[name] for name in SUMMARIES.split()},
            "take": lambda a, indices, **more: (
                a.take(indices, **more) if isinstance(a, Stand) else lookups.taken(a, indices)
            ),
            "asarray": as_array,
            "asanyarray": as_array,
            "ascontiguousarray": as_array,
            "full": full,
            "zeros": lambda shape, dtype=float: full(shape, 0, dtype),
            "empty": lambda shape, dtype=float: full(shape, 0, dtype),
            "ones": lambda shape, dtype=float: full(shape, 1, dtype),
        },
        "scipy.sparse": {"hstack": _stacked},
        "sklearn.utils": {"check_array": _checked},
        "sklearn.utils.validation": {"check_array": _checked, "validate_data": _validated},
        "sklearn.utils._set_output": {"_wrap_data_with_container": _as_container},
    }
    classes: dict[str, dict[str, Any]] = {
        "pandas": pandas_functions.CONSTRUCTORS,
        "scipy.sparse": dict.fromkeys(
            ["csr_matrix", "csr_array"], lambda it, **more: _stacked([it], **more)
        ),
        "xgboost": {"DMatrix": lambda data, **_: data},
    }
    for wrap, table in ((_either, functions), (_class, classes)):
        for module, own in table.items():
            for name, traced in own.items():
                if real := getattr(sys.modules.get(module), name, None):
                    yield sys.modules[module], name, wrap(real, traced)
    base = getattr(sys.modules.get("sklearn.base"), "BaseEstimator", None)
    if base and hasattr(base, "_validate_data"):
        yield base, "_validate_data", _either(base._validate_data, _validated)
    yield np.vectorize, "__call__", _either(np.vectorize.__call__, numpy_functions.vectorized)
    for name in ("maximum", "minimum", "logical_and", "logical_or"):
        yield np, name, _Reducing(getattr(np, name))
    yield from lookups.replacements()
    yield np, "c_", _Columns()
    yield time, "time", _seconds(time.time)


class _Watch:
    """Is told of each call, and puts replacements among the globals that traced code names."""

    def __init__(self, stack: ExitStack, replaced: dict[int, Any]):
        self.stack, self.replaced = stack, replaced
        self.seen: set[CodeType] = set()
        self.is_in_function = False

    def __call__(self, frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call":
            if called.__name__ in NOW and is_users(frame):
                refuse(ON_THE_CLOCK, CLOCK)
        elif event == "call" and frame.f_code not in self.seen:
            self.seen.add(frame.f_code)
            if is_users(frame):
                self._enter(frame)

    def _enter(self, frame: FrameType) -> None:
        code = frame.f_code
        if "datetime64" in code.co_names and any(it in code.co_consts for it in NOW):
            refuse(ON_THE_CLOCK, CLOCK)
        own = getattr(frame.f_locals.get("self"), "__dict__", {}) if code.co_argcount else {}
        for name in code.co_names:
            named = frame.f_globals.get(name, getattr(builtins, name, None))
            new = self.replaced.get(id(named))
            if self.is_in_function and new is None:
                new = (
                    stdlib.Compiled(named)
                    if type(named) is re.Pattern
                    else stdlib.IN_FUNCTIONS.get(id(named))
                )
                new = letters.with_literals(named) if is_users_function(named) else new
            if (new := lookups.as_tables(named) if new is None else new) is not None:
                replace_in(self.stack, frame.f_globals, name, new)
            if (table := lookups.as_tables(own.get(name))) is not None:
                replace_in(self.stack, own, name, table)

    @contextmanager
    def in_function(self) -> Iterator[None]:
        """Only a function of one row gets other types than `int` and `str`, which may be dtypes."""
        before = self.stack, self.seen, self.is_in_function
        try:
            with ExitStack() as self.stack:
                self.seen, self.is_in_function = set(), True
                yield
        finally:
            self.stack, self.seen, self.is_in_function = before


@contextmanager
def patched() -> Iterator[None]:
    with ExitStack() as stack:
        replaced = {id(len): stdlib.length}
        for owner, name, new in list(_replacements()):
            replaced[id(getattr(owner, name))] = new
            replace_in(stack, owner, name, new)
        watch = _Watch(stack, replaced)
        Running.surround, State.tape.replaced = watch.in_function, replaced
        with watched_by(watch):
            yield
