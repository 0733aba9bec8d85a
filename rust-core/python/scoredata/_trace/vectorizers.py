"""scikit-learn's vectorizers: of dicts, and of a small vocabulary of words and pairs of words."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import numbers, tables
from .patterns import Pattern, literal
from .tape import call, case, forbid, missing, node, refuse
from .texts import join
from .values import Value, choose, lift, typed

MOST_TERMS = 300
USUAL = {"analyzer": "word", "input": "content", "token_pattern": r"(?u)\b\w\w+\b"}
USUAL_TOO = ("preprocessor", "tokenizer", "strip_accents")


def vectorized(step: Any, text: Value) -> list[Value]:
    is_usual = all(getattr(step, name) == it for name, it in USUAL.items())
    if not is_usual or any(getattr(step, it) for it in USUAL_TOO) or step.ngram_range[1] > 2:
        refuse("a vectorizer has an analyzer of its own", "Use words and pairs of words")
    if len(step.vocabulary_) > MOST_TERMS:
        refuse("a vectorizer has too many terms", f"Give it max_features={MOST_TERMS} or fewer")
    forbid(missing(text.node), "is missing, which a vectorizer does not take")
    # Each word gets a space of its own on either side.
    words = node("lower", text.node) if step.lowercase else text.node
    words = join(" ", typed(Pattern(words, r"\W+").substitute("  "), "text"), " ").node
    dropped = "|".join(["[^ ]", *map(literal, sorted(step.get_stop_words() or ()))])
    words = node("substitute", words, numbers=[-1], texts=[f" (?:{dropped}) ", ""])
    counts = []
    for term in step.get_feature_names_out():
        parts = [literal(f" {it} ") for it in term.split(" ")]
        if parts[1:] == parts[:1]:
            forbid(node("matches", words, texts=[parts[0] * 3]), "repeats a word three times")
        count = node("match_count", words, texts=["".join(parts)])
        counts.append(call("less", 0, count) if step.binary else count)
    if not hasattr(step, "norm"):
        return [typed(it, "int") for it in counts]
    if step.sublinear_tf:
        counts = [case(call("less", 0, it), call("add", call("log", it), 1), 0) for it in counts]
    weights = step.idf_ if step.use_idf else np.ones(len(counts))
    cells = [typed(call("multiply", it, weight), "float") for it, weight in zip(counts, weights)]
    if not step.norm:
        return cells
    sizes = [numbers.compute(np.square, it) for it in cells] if step.norm == "l2" else cells
    size = numbers.fold(np.add, [lift(0.0), *sizes]).node
    size = case(call("less", 0, size), node("sqrt", size) if step.norm == "l2" else size, 1)
    return [typed(call("divide", it.node, size), "float") for it in cells]


def of_records(step: Any, frame: Any) -> list[Value]:
    """A `DictVectorizer`. Its sparse matrix stores a number even if that is zero."""
    cells = []
    for feature in step.feature_names_:
        name, is_level, level = feature.partition(step.separator)
        value = frame[name]._value if name in frame else lift(0)
        if is_level:
            cells.append(tables.is_in(value, [level]))
        elif value.kind == "text":
            cells.append(choose(missing(value.node), np.nan, 0))
        else:
            is_stored = step.sparse and name in frame
            cells.append(typed(node("stored", value.node), "float") if is_stored else value)
    return cells
