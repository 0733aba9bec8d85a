"""The parts of which the written documents are made."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

from sample import LEVELS

NUMBERS = {"age": (20, 85), "balance": (-1200, 1200), "ratio": (0, 1), "income": (8e3, 6e4)}
CATEGORIES = ["plan", "city"]
FIELDS = [*NUMBERS, *CATEGORIES]
CLASSES = ["high", "low", "middle"]
ORDERS = [("lessThan", "greaterOrEqual"), ("lessOrEqual", "greaterThan")]


@dataclass(frozen=True)
class Document:
    """A model of the sample's columns, and the evaluators that must agree on each answer."""

    model: Element
    judges: tuple[str, ...] = ("pypmml", "jpmml")
    definitions: tuple[Element, ...] = ()
    has_gaps: bool = True
    members: tuple[Element, ...] = ()
    """A chain's models. Each is judged alone, since JPMML gives up a row where one has no answer."""
    has_strangers: bool = False
    """Whether some rows have categories that are not listed."""


def tag(element: str, /, *children: Element | str, **attributes: Any) -> Element:
    made = Element(element, {key: str(it) for key, it in attributes.items() if it is not None})
    made.extend(child for child in children if not isinstance(child, str))
    made.text = "".join(child for child in children if isinstance(child, str)) or None
    return made


def typed(kind: str) -> dict[str, str]:
    is_category = kind in ("string", "boolean")
    return {"dataType": kind, "optype": "categorical" if is_category else "continuous"}


def dictionary() -> Element:
    def listed(name: str, values: Iterable[str], **more: str) -> Element:
        items = (tag("Value", value=value) for value in values)
        return tag("DataField", *items, name=name, **typed("string") | more)

    kinds = {"age": "integer", "ratio": "float", "balance": "double", "income": "double"}
    return tag(
        "DataDictionary",
        *(tag("DataField", name=name, **typed(kind)) for name, kind in kinds.items()),
        listed("plan", LEVELS["plan"], optype="ordinal"),
        listed("city", LEVELS["city"]),
        listed("grade", CLASSES),
        listed("rank", CLASSES, optype="ordinal"),
        listed("pair", CLASSES[:2]),
        tag("DataField", name="amount", **typed("double")),
    )


def model(
    kind: str,
    target: str,
    *parts: Element,
    fields: Iterable[Element | str] = FIELDS,
    **attributes: Any,
) -> Element:
    inputs = (tag("MiningField", name=it) if isinstance(it, str) else it for it in fields)
    schema = tag("MiningSchema", *inputs, tag("MiningField", name=target, usageType="target"))
    function = "regression" if target == "amount" else "classification"
    return tag(kind, schema, *parts, functionName=function, **attributes)


def segments(method: str, members: Iterable[tuple[Element, Element]], **more: Any) -> Element:
    each = (tag("Segment", *it, id=at, weight=at / 2) for at, it in enumerate(members, 1))
    return tag("Segmentation", *each, multipleModelMethod=method, **more)


def field(name: str, **attributes: Any) -> Element:
    return tag("FieldRef", field=name, **attributes)


def apply(function: str, *arguments: Element | str | float, **attributes: Any) -> Element:
    def expression(it: Element | str | float) -> Element:
        if isinstance(it, Element):
            return it
        kind = {str: "string", int: "integer", float: "double"}[type(it)]
        return tag("Constant", str(it), dataType=kind)

    return tag("Apply", *map(expression, arguments), function=function, **attributes)


def computed(name: str, expression: Element, kind: str = "double") -> Element:
    return tag("OutputField", expression, name=name, feature="transformedValue", **typed(kind))


def number(rng: random.Random, low: float = -1, high: float = 1) -> float:
    return round(rng.uniform(low, high), 3)


def opposites(rng: random.Random, name: str | None = None) -> list[Element]:
    """A predicate of one field, and its opposite."""
    name = name or rng.choice(FIELDS)
    if name == "city" and rng.random() < 0.6:
        items = " ".join(f'"{it}"' for it in rng.sample(LEVELS[name], 4))
        array = tag("Array", items, type="string", n=4)
        return [
            tag("SimpleSetPredicate", array, field=name, booleanOperator=operator)
            for operator in ("isIn", "isNotIn")
        ]
    value: Any = rng.choice(LEVELS[name]) if name in LEVELS else number(rng, *NUMBERS[name])
    choices = [] if name == "city" else list(ORDERS)
    if name in (*CATEGORIES, "age"):
        choices.append(("equal", "notEqual"))
    value = int(value) if name == "age" else value
    return [
        tag("SimplePredicate", field=name, operator=it, value=value) for it in rng.choice(choices)
    ]


def predicate(rng: random.Random, depth: int = 2) -> Element:
    """Any predicate."""
    if depth and rng.random() < 0.3:
        operator = rng.choice(["and", "or", "xor", "surrogate"])
        parts = (predicate(rng, depth - 1) for _ in range(rng.randint(2, 3)))
        return tag("CompoundPredicate", *parts, booleanOperator=operator)
    if rng.random() < 0.1:
        operator = rng.choice(["isMissing", "isNotMissing"])
        return tag("SimplePredicate", field=rng.choice(["age", "city"]), operator=operator)
    return rng.choice(opposites(rng))


def tree(rng: random.Random, target: str, depth: int, **attributes: Any) -> Element:
    """A tree whose nodes have the shapes that trainers write, and others."""

    def forks() -> list[Element]:
        name = rng.choice(FIELDS)
        pairs = [opposites(rng, it) for it in rng.sample(FIELDS, 2)]
        return rng.choice(
            [
                opposites(rng),
                [opposites(rng)[0], tag("True")],
                [tag("SimplePredicate", field=name, operator="isMissing"), *opposites(rng, name)],
                [rng.choice(opposites(rng, name)) for _ in range(3)],
                [tag("CompoundPredicate", *it, booleanOperator="surrogate") for it in zip(*pairs)],
                [predicate(rng) for _ in range(rng.randint(1, 3))],
            ]
        )

    def node(condition: Element, path: str, left: int) -> Element:
        below = [node(it, f"{path}{at}", left - 1) for at, it in enumerate(forks() if left else [])]
        default = rng.choice(below).get("id") if below else None
        if target == "amount":
            return tag("Node", condition, *below, id=path, score=number(rng), defaultChild=default)
        counts = dict(zip(CLASSES, rng.sample(range(1, 99), 3)))
        shares = (tag("ScoreDistribution", value=it, recordCount=n) for it, n in counts.items())
        score = max(counts, key=counts.__getitem__)
        return tag("Node", condition, *shares, *below, id=path, score=score, defaultChild=default)

    return model("TreeModel", target, node(tag("True"), "1", depth), **attributes)
