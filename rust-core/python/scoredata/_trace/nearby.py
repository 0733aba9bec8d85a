"""The constants that the running code can reach.

Python looks a value up in a dict or a set without telling the value which one. So the keys of all that
are near are tried. One that is missed makes the proof fail on the rows that hold it.
"""

from __future__ import annotations

import functools
import types
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .stand import Stand
from .tape import is_users_function, is_users_module, users_frames
from .whole import Whole

MOST_DEPTH = 7


def constants(roots: Iterable[Any] = (), in_lists: bool = False) -> list[Any]:
    """The texts and numbers in the code that is running, and the keys in what that names."""
    names: set[str] = set()
    starts = list(roots)
    for frame in users_frames():
        names.update(frame.f_code.co_names)
        named = [frame.f_globals.get(it) for it in frame.f_code.co_names]
        starts += [frame.f_code.co_consts, *frame.f_locals.values(), *named]
        if frame.f_code.co_name in ("transform", "predict", "predict_proba"):
            break
    found: dict[Any, None] = {}
    seen: dict[int, Any] = {}

    def visit(thing: Any, depth: int, counts: bool) -> None:
        if isinstance(thing, (Stand, Whole)) or depth > MOST_DEPTH:
            return
        if (
            isinstance(thing, (str, int, float, np.number, pd.Timestamp))
            or type(thing).__name__ == "date"
        ):
            if counts:
                found[thing] = None
            return
        if id(thing) not in seen:
            seen[id(thing)] = thing
            for inner, inner_counts in _inside(thing, names, in_lists):
                for it in inner:
                    visit(it, depth + 1, inner_counts)

    for start in starts:
        visit(start, 0, in_lists)
    return list(found)


def _inside(thing: Any, names: set[str], in_lists: bool) -> list[tuple[Iterable[Any], bool]]:
    """The parts of an object, in groups, with whether a constant among them counts."""
    if isinstance(thing, Mapping):
        return [(list(thing), True), (list(thing.values()), False)]
    if isinstance(thing, (set, frozenset)):
        return [(sorted(thing, key=repr), True)]
    if isinstance(thing, (tuple, pd.Index, type({}.keys()))):
        return [(thing, not isinstance(thing, pd.RangeIndex))]
    if isinstance(thing, list) or (isinstance(thing, np.ndarray) and thing.dtype.kind in "OU"):
        return [(np.ravel(thing) if isinstance(thing, np.ndarray) else thing, in_lists)]
    if isinstance(thing, (pd.Series, pd.DataFrame)):
        return [([*thing.axes], True)]
    if isinstance(thing, functools.partial):
        return [([thing.func, *thing.args, *thing.keywords.values()], False)]
    if isinstance(thing, (types.MethodType, types.BuiltinMethodType, types.MethodWrapperType)):
        return [([thing.__self__], False)]
    if is_users_function(thing):
        cells = [it.cell_contents for it in thing.__closure__ or () if it != types.CellType()]
        named = [thing.__globals__.get(it) for it in thing.__code__.co_names]
        return [([thing.__code__.co_consts, *cells, *named], False)]
    if isinstance(thing, types.ModuleType) and not is_users_module(thing):
        return []
    classes = thing.__mro__ if isinstance(thing, type) else type(thing).__mro__
    own = {name: it for kind in classes[::-1] for name, it in vars(kind).items()}
    own |= getattr(thing, "__dict__", {})
    wanted = set(own) if "getattr" in names else names | {"feature_names_in_"}
    for it in [own[name] for name in wanted if name in own]:
        # A method or a property may hand out another attribute.
        function = it.fget if isinstance(it, property) else it
        wanted |= (
            {*function.__code__.co_names} if isinstance(function, types.FunctionType) else set()
        )
    slots = (
        it for name, it in own.items() if name in wanted and type(it) is types.MemberDescriptorType
    )
    held = [getattr(thing, it.__name__, None) for it in slots]
    return [([*(it for name, it in own.items() if name in wanted), *held], False)]
