"""Documents for what no Python trainer exports. Most show many models at once, each through an
output field."""

import itertools
import random
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

from . import expressions
from .elements import (
    CLASSES,
    FIELDS,
    NUMBERS,
    Document,
    computed,
    field,
    model,
    number,
    opposites,
    predicate,
    segments,
    tag,
    tree,
    typed,
)

LINKS = ["logit", "probit", "cloglog", "loglog", "cauchit"]


def side_by_side(members: dict[str, Element], *judges: str) -> Document:
    """A chain that predicts nothing of note, and shows each member's value, or one probability."""
    for name, member in members.items():
        is_number = member.get("functionName") == "regression"
        feature = {"feature": "predictedValue"} if is_number else {"feature": "probability"}
        value = None if is_number else "low"
        own = tag("OutputField", name=f"of_{name}", value=value, **feature, **typed("double"))
        member.insert(1, tag("Output", own))
    value = tag("Output", tag("OutputField", name="of_amount", **typed("double")))
    last = model("RegressionModel", "amount", value, table(random.Random(0), ["income"]))
    chain = segments("modelChain", ((tag("True"), it) for it in [*members.values(), last]))
    shown = tag("Output", *(computed(name, field(f"of_{name}")) for name in members))
    whole = model("MiningModel", "amount", shown, chain)
    return Document(whole, judges, members=(*members.values(), last))


def table(rng: random.Random, names: list[str], **attributes: Any) -> Element:
    terms = [
        tag("NumericPredictor", name=it, coefficient=f"{number(rng) / NUMBERS[it][1]:.3g}")
        for it in names
    ]
    if len(names) > 1:
        terms += [
            tag("NumericPredictor", name="ratio", exponent=2, coefficient=number(rng)),
            tag("CategoricalPredictor", name="city", value="Le Mans", coefficient=number(rng)),
            tag("PredictorTerm", field("ratio"), field("age"), coefficient=0.01),
        ]
    return tag("RegressionTable", *terms, **{"intercept": number(rng)} | attributes)


def strategies(rng: random.Random, scale: int) -> Document:
    """After an unknown predicate pypmml goes on to later siblings, which the standard does not."""
    ways = itertools.product(
        ["none", "lastPrediction", "nullPrediction", "defaultChild"],
        ["returnNullPrediction", "returnLastPrediction"],
        range(scale),
    )
    members = {
        f"{gap}_{end}_{turn}": tree(
            rng, "amount", 3, missingValueStrategy=gap, noTrueChildStrategy=end
        )
        for gap, end, turn in ways
    }
    return side_by_side(members, "jpmml")


def ensembles(rng: random.Random, scale: int) -> Document:
    """pypmml divides votes by the number of all segments, whatever their weights or answers."""

    def member(method: str, target: str, treatment: str, is_for_all: bool) -> Element:
        gap = rng.choice(["none", "nullPrediction"])
        settings = {"missingValueStrategy": gap, "noTrueChildStrategy": "returnLastPrediction"}
        trees = [
            (tag("True") if is_for_all else predicate(rng), tree(rng, target, scale, **settings))
            for _ in range(2 + scale)
        ]
        return model(
            "MiningModel", target, segments(method, trees, missingPredictionTreatment=treatment)
        )

    ways = [
        ("weightedSum", "amount", "continue", True),
        ("weightedAverage", "amount", "skipSegment", True),
        ("average", "amount", "returnMissing", False),
        ("median", "amount", "continue", True),
        ("weightedMedian", "amount", "continue", True),
        ("selectFirst", "grade", "returnMissing", False),
        ("weightedAverage", "grade", "continue", True),
        ("majorityVote", "grade", "continue", True),
        ("majorityVote", "grade", "returnMissing", True),
        ("weightedMajorityVote", "grade", "skipSegment", False),
    ]
    return side_by_side({"_".join(it[:3]): member(*it) for it in ways}, "jpmml")


def general(rng: random.Random, target: str, classes: list[Any], **attributes: Any) -> Element:
    cells = [("p1", "age", 1), ("p2", "plan", "pro"), ("p3", "plan", "plus"), ("p3", "ratio", 2)]
    betas = [(it, f"p{at}") for it in classes for at in range(4)]
    if target == "rank":
        betas = [("high", "p0"), ("low", "p0"), *betas[1:]]

    def beta(category: str | None, name: str) -> float:
        own = number(rng, 0.1, 0.3) / (50 if name == "p1" else 1)
        return own + (target == "rank" and category == "low")

    return model(
        "GeneralRegressionModel",
        target,
        tag("ParameterList", *(tag("Parameter", name=f"p{at}") for at in range(4))),
        tag("FactorList", tag("Predictor", name="plan")),
        tag("CovariateList", *(tag("Predictor", name=it) for it in ("age", "ratio"))),
        tag(
            "PPMatrix",
            *(tag("PPCell", parameterName=p, predictorName=f, value=v) for p, f, v in cells),
        ),
        tag(
            "ParamMatrix",
            *(tag("PCell", targetCategory=c, parameterName=p, beta=beta(c, p)) for c, p in betas),
        ),
        **attributes,
    )


def links(rng: random.Random, _: int) -> Document:
    """pypmml takes the last class of an ordinal table, and a cumulative loglog, in ways of its own."""
    names = ["age", "balance"]

    def regression(target: str, method: str, *tables: Element) -> Element:
        return model("RegressionModel", target, *tables, normalizationMethod=method)

    def constant(category: str, intercept: float = 0) -> Element:
        return table(rng, [], targetCategory=category, intercept=intercept)

    members = {it: regression("amount", it, table(rng, names)) for it in ["none", "exp", "softmax"]}
    for link in LINKS:
        own = table(rng, names, targetCategory="high")
        members[f"binary_{link}"] = regression("pair", link, own, constant("low"))
        members[f"ordinal_{link}"] = general(
            rng, "rank", [None], modelType="ordinalMultinomial", cumulativeLink=link
        )
    each = (table(rng, names, targetCategory=it, intercept=5) for it in CLASSES)
    members["simplemax"] = regression("grade", "simplemax", *each)
    members["cumulative"] = regression("rank", "logit", *map(constant, CLASSES, [-1, 0.5, 0]))
    settings: dict[str, dict[str, Any]] = {
        "identity": {"offsetVariable": "ratio"},
        "log": {"offsetValue": 0.5},
        "logc": {"offsetValue": -3},
        "logit": {"trialsValue": 7},
        "negbin": {"distParameter": 2, "offsetValue": -3},
        "power": {"linkParameter": -1},
        "oddspower": {"linkParameter": 0.5},
    }
    glm = {"modelType": "generalizedLinear"}
    for link, more in settings.items():
        members[f"glm_{link}"] = general(rng, "amount", [None], linkFunction=link, **glm, **more)
    members["binomial"] = general(
        rng, "pair", ["high"], linkFunction="probit", distribution="binomial", **glm
    )
    members["multinomial"] = general(rng, "grade", CLASSES[:2], modelType="multinomialLogistic")
    bounded = tag("Target", field="amount", min=-0.5, max=1, rescaleFactor=9, castInteger="round")
    members["targets"] = regression("amount", "none", tag("Targets", bounded), table(rng, names))
    return side_by_side(members, "jpmml")


def scorecard(rng: random.Random, _: int) -> Document:
    """Where few codes have cost points, pypmml repeats the last of them."""

    def characteristic(name: str, code: str) -> Element:
        conditions = [
            tag("SimplePredicate", field=name, operator="isMissing"),
            *(opposites(rng, name)[0] for _ in range(2)),
        ]
        formula = tag("ComplexPartialScore", expressions.apply("*", field("income"), 1e-3))
        attributes = [
            *(tag("Attribute", it, partialScore=number(rng, 0, 40)) for it in conditions),
            tag("Attribute", tag("True"), formula, reasonCode="low income"),
        ]
        return tag("Characteristic", *attributes, name=name, reasonCode=code, baselineScore=25)

    reasons = (
        tag("OutputField", name=f"reason{it}", feature="reasonCode", rank=it, **typed("string"))
        for it in (1, 2, 3)
    )
    parts = tag("Characteristics", *map(characteristic, FIELDS, "ABCDAB"))
    card = model("Scorecard", "amount", tag("Output", *reasons), parts, initialScore=500)
    return Document(card, ("jpmml",))


def rules(rng: random.Random, scale: int) -> Document:
    """The classes that each criterion picks. pypmml passes no text along a chain here."""

    def rule() -> Element:
        # JPMML ranks the classes of weightedMax by confidence, so the two are equal, as in SPSS.
        weights = dict.fromkeys(["weight", "confidence"], number(rng, 0.1, 1))
        return tag("SimpleRule", predicate(rng), score=rng.choice(CLASSES), **weights)

    def member(criterion: str) -> tuple[Element, Element]:
        group = tag("CompoundRule", predicate(rng), rule(), rule())
        each = [tag("RuleSelectionMethod", criterion=criterion), group]
        each += [rule() for _ in range(4 * scale)]
        own = tag("RuleSet", *each, defaultScore="low", defaultConfidence=0.5)
        shown = tag("OutputField", name=f"of_{criterion}", **typed("string"))
        return tag("True"), model("RuleSetModel", "grade", tag("Output", shown), own)

    criteria = ["firstHit", "weightedMax", "weightedSum"]
    last = tag("True"), model("RegressionModel", "amount", table(rng, ["income"]))
    shown = tag("Output", *(computed(it, field(f"of_{it}"), "string") for it in criteria))
    chain = segments("modelChain", [*map(member, criteria), last])
    return Document(model("MiningModel", "amount", shown, chain), ("jpmml",))


def activations(rng: random.Random, _: int) -> Document:
    """JPMML lacks some of these."""

    def network(function: str) -> Element:
        def end(name: str, low: float, high: float) -> Element:
            points = (tag("LinearNorm", orig=it, norm=at) for at, it in enumerate((low, high)))
            line = tag("NormContinuous", *points, field=name)
            return tag("DerivedField", line, **typed("double"))

        inputs = (tag("NeuralInput", end(it, *NUMBERS[it]), id=it) for it in ("age", "balance"))
        links = (tag("Con", **{"from": it}, weight=number(rng)) for it in ("age", "balance"))
        return model(
            "NeuralNetwork",
            "amount",
            tag("NeuralInputs", *inputs),
            tag("NeuralLayer", tag("Neuron", *links, id="out", bias=0.1)),
            tag("NeuralOutputs", tag("NeuralOutput", end("amount", 5, 9), outputNeuron="out")),
            activationFunction=function,
            threshold=0.1,
        )

    functions = (
        "threshold logistic tanh exponential reciprocal square Gauss sine cosine Elliott arctan"
    )
    return side_by_side({it: network(it) for it in functions.split()}, "pypmml")


ALL: dict[str, Callable[[random.Random, int], Document]] = {
    "pmml_strategies": strategies,
    "pmml_segments": ensembles,
    "pmml_links": links,
    "pmml_scorecard": scorecard,
    "pmml_rules": rules,
    "pmml_activations": activations,
    "pmml_functions": expressions.functions,
    "pmml_treatments": expressions.treatments,
}
