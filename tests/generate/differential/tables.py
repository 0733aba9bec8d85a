"""Random tables: columns of the kinds that users train on, and a target that follows them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
Choice = TypeVar("Choice")
TRAINING_ROWS, SCORED_ROWS, SHARED_ROWS = 800, 2000, 200
"""The scored rows include some of training's, whose values may be thresholds."""
ROWS = TRAINING_ROWS + SCORED_ROWS - SHARED_ROWS
WORDS = [
    "Cork",
    "Le Mans",
    "x,y",
    'a "b"',
    "Kraków",
    "京都",
    "pro",
    "NO",
    "7a",
    "total",
    "-",
    "v1.0",
]


class Dice:
    """A seeded source of choices."""

    def __init__(self, *seed: int) -> None:
        self.numbers = np.random.default_rng(seed)

    def pick(self, *choices: Choice) -> Choice:
        return choices[self.between(0, len(choices) - 1)]

    def between(self, low: int, high: int) -> int:
        return int(self.numbers.integers(low, high + 1))

    def chance(self, share: float) -> bool:
        return bool(self.numbers.random() < share)

    def some(self, settings: dict[str, Sequence[Any]]) -> dict[str, Any]:
        """About a third of the settings, each with one of its values."""
        return {key: self.pick(*values) for key, values in settings.items() if self.chance(0.35)}

    def among(self, levels: Sequence[Any]) -> list[Any]:
        return [levels[at] for at in self.numbers.integers(0, len(levels), ROWS)]


def _category(dice: Dice, levels: Sequence[Any], *, ordered: bool = False) -> Any:
    return pd.Categorical(dice.among(levels), levels if ordered else None, ordered=ordered)


def _words(dice: Dice) -> list[str]:
    return [str(word) for word in dice.numbers.permutation(WORDS)[: dice.between(2, len(WORDS))]]


def _whole(dice: Dice) -> list[int]:
    first, step = dice.pick(0, 1, 2, 1000), dice.pick(1, 1, 7)
    return [first + step * at for at in range(dice.pick(2, 3, 5, 9, 40))]


NUMBERS: dict[str, Callable[[Dice], Any]] = {
    "double": lambda dice: dice.numbers.normal(0, dice.pick(1e-3, 1, 1e6), ROWS),
    "float": lambda dice: dice.numbers.normal(5, 2, ROWS).astype(np.float32),
    "whole": lambda dice: dice.numbers.integers(-50, 5000, ROWS),
    "day": lambda dice: dice.numbers.integers(1, 29, ROWS) + dice.among([20240100, 20240200]),
    "age": lambda dice: dice.numbers.integers(18, 90, ROWS),
    "rating": lambda dice: dice.numbers.normal(5, 2, ROWS).clip(0).round(1),
    "price": lambda dice: dice.numbers.lognormal(dice.pick(2, 9), 1, ROWS).round(2),
    "count": lambda dice: dice.numbers.integers(0, dice.between(2, 9), ROWS),
    "zeros": lambda dice: dice.numbers.gamma(1, 9, ROWS).round(2) * dice.among([0, 0, 1]),
    "flag": lambda dice: dice.among([False, True]),
    "constant": lambda dice: np.full(ROWS, dice.pick(0, 1, 2.5)),
}
CATEGORIES: dict[str, Callable[[Dice], Any]] = {
    "words": lambda dice: _category(dice, _words(dice)),
    "many": lambda dice: _category(dice, [f"s{at:02}" for at in range(70)]),
    "numbered": lambda dice: _category(dice, _whole(dice)),
    "fractions": lambda dice: _category(dice, dice.pick([0.5, 1.0, 2.25], [10.0, 20.0, 70.0])),
    "truths": lambda dice: _category(dice, [False, True]),
    "ranks": lambda dice: _category(dice, _words(dice), ordered=True),
    "grades": lambda dice: _category(dice, _whole(dice), ordered=True),
    "codes": lambda dice: dice.among(_whole(dice)),
}


@dataclass
class Table:
    """Features as pandas holds them. Each column's name starts with its kind."""

    frame: pd.DataFrame
    signal: Array

    @staticmethod
    def draw(dice: Dice, categories: Sequence[str], gaps: float = 0.3) -> "Table":
        """`gaps` is the share of the columns that have missing values."""
        kinds = ["double", *dice.among([*NUMBERS, *categories])[: dice.between(1, 6)]]
        columns, signal = {}, dice.numbers.normal(0, 0.3, ROWS)
        for position, kind in enumerate(dice.numbers.permutation(kinds)):
            column = pd.Series((NUMBERS | CATEGORIES)[kind](dice))
            if kind != "flag" and dice.chance(gaps):
                # Some models meet their first gap when they score.
                start = dice.pick(0, 0, 0, TRAINING_ROWS)
                column = column.mask((dice.numbers.random(ROWS) < 0.12) & (column.index >= start))
            groups = column if kind in CATEGORIES else column.rank(pct=True) // 0.25
            codes = pd.factorize(groups, use_na_sentinel=False)[0]
            signal = signal + dice.numbers.normal(size=codes.max() + 1)[codes]
            columns[f"{kind}{position}"] = column
        return Table(pd.DataFrame(columns), (signal - signal.mean()) / signal.std())

    def named(self, *kinds: str) -> list[str]:
        return [name for name in self.frame if name.rstrip("0123456789") in kinds]

    def target(self, task: str) -> Array:
        """The training rows' target: `real`, `positive`, `share`, `binary` or `multiclass`."""
        signal = self.signal[:TRAINING_ROWS]
        targets: dict[str, Array] = {
            "real": 10 * signal,
            "positive": np.exp(signal / 2),
            "share": 1 / (1 + np.exp(-signal)),
            "binary": (signal > np.median(signal)).astype(int),
            "multiclass": np.digitize(signal, np.quantile(signal, [0.3, 0.6])),
        }
        return targets[task]


def training(rows: Any) -> Any:
    return rows[:TRAINING_ROWS]


def scored(rows: Any) -> Any:
    return rows[TRAINING_ROWS - SHARED_ROWS :]
