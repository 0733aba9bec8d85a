"""Documents of expressions, each shown through an output field."""

import random
from xml.etree.ElementTree import Element

from .elements import Document, apply, computed, field, model, tag, typed

AGE, BALANCE, INCOME, RATIO = map(field, ["age", "balance", "income", "ratio"])
PLAN, CITY = field("plan"), field("city")
OF_ONE = (
    "ln log10 ln1p exp expm1 sqrt abs floor ceil round rint sin cos tan asin acos atan sinh cosh "
    "tanh erf stdNormalCDF stdNormalPDF"
)
OF_TWO = "+ - * / modulo min max sum avg product hypot threshold"
COMPARISONS = "equal notEqual lessThan lessOrEqual greaterThan greaterOrEqual"


def showing(expressions: dict[str, Element], **more: list[Element | str]) -> Element:
    shown = tag("Output", *(computed(f"the {name}", it) for name, it in expressions.items()))
    term = tag("NumericPredictor", name="ratio", coefficient=2)
    return model(
        "RegressionModel", "amount", shown, tag("RegressionTable", term, intercept=1), **more
    )


def functions(_: random.Random, __: int) -> Document:
    def counted(truth: Element) -> Element:
        return apply("if", truth, 1.0, 2.0)

    share, signed = apply("/", INCOME, 1e6), apply("/", BALANCE, 2.0)
    is_old, is_rich = apply("greaterThan", AGE, 50), apply("greaterThan", INCOME, 2e4)
    joined = apply("concat", apply("uppercase", PLAN), " ", AGE, apply("lowercase", CITY))
    expressions = {
        **{it: apply(it, share) for it in OF_ONE.split()},
        **{f"signed {it}": apply(it, signed) for it in ["abs", "floor", "ceil", "round", "rint"]},
        **{it: apply(it, BALANCE, AGE) for it in OF_TWO.split()},
        **{it: counted(apply(it, apply("modulo", AGE, 3), 1)) for it in COMPARISONS.split()},
        **{it: counted(apply(it, is_old, is_rich)) for it in ["and", "or"]},
        **{it: counted(apply(it, CITY, "Cork", "Le Mans")) for it in ["isIn", "isNotIn"]},
        "not": counted(apply("not", is_old)),
        "pow": apply("pow", share, 1.5),
        "normalCDF": apply("normalCDF", BALANCE, 100.0, 900.0),
        "length": apply("stringLength", joined),
        "substring": counted(apply("equal", apply("substring", joined, 2, 2), "LU")),
        "trimmed": counted(
            apply("equal", apply("trimBlanks", apply("substring", joined, 1, 4)), "PRO")
        ),
        "defined": apply("gap", apply("gap", INCOME, BALANCE), AGE),
    }
    parameters = (tag("ParameterField", name=it, **typed("double")) for it in "ab")
    body = apply("abs", apply("-", field("a"), field("b")))
    gap = tag("DefineFunction", *parameters, body, name="gap", **typed("double"))
    return Document(showing(expressions), definitions=(gap,), has_gaps=False)


def treatments(_: random.Random, __: int) -> Document:
    """pypmml cannot read a mapping in an output field, and computes no float as one."""

    def curve(**attributes: str | int) -> Element:
        points = (tag("LinearNorm", orig=x, norm=y) for x, y in [(30, 0), (40, 2), (70, 3)])
        return tag("NormContinuous", *points, field="age", **attributes)

    def row(*cells: str | int) -> Element:
        return tag("row", *(tag(f"c{at}", str(it)) for at, it in enumerate(cells)))

    def bins(**attributes: int) -> Element:
        ends = [("openClosed", None, 30), ("openOpen", 30, 45), ("closedClosed", 50, 60)]
        each = (
            tag(
                "DiscretizeBin", tag("Interval", closure=c, leftMargin=a, rightMargin=b), binValue=b
            )
            for c, a, b in ends
        )
        return tag("Discretize", *each, field="age", dataType="double", **attributes)

    def mapped(**attributes: int) -> Element:
        pairs = (
            tag("FieldColumnPair", field=it, column=f"c{at}")
            for at, it in enumerate(["plan", "city"])
        )
        rows = row("pro", "Cork", 1), row("plus", "Cork", 2), row("basic", "Le Mans", 3)
        table = tag("InlineTable", *rows)
        return tag("MapValues", *pairs, table, outputColumn="c2", dataType="double", **attributes)

    expressions = {
        "balance": BALANCE,
        "income": INCOME,
        "float product": apply("*", RATIO, 3),
        "filled": field("age", mapMissingTo=7),
        "curve": curve(),
        "level curve": curve(outliers="asExtremeValues", mapMissingTo=9),
        "short curve": curve(outliers="asMissingValues"),
        "bins": bins(),
        "all bins": bins(defaultValue=1, mapMissingTo=2),
        "table": mapped(),
        "whole table": mapped(defaultValue=8, mapMissingTo=9),
        "indicator": tag("NormDiscrete", field="city", value="Cork", mapMissingTo=5),
        "sum with gaps": apply("sum", AGE, INCOME),
        "mean with gaps": apply("avg", AGE, INCOME),
        "default": apply("+", AGE, 1, defaultValue=3),
        "mapped gap": apply("*", AGE, RATIO, mapMissingTo=4),
        "invalid": apply("ln", BALANCE, invalidValueTreatment="asMissing", defaultValue=-1),
        "guarded": apply("if", apply("greaterThan", BALANCE, 0.0), apply("ln", BALANCE)),
        "gap": apply("if", apply("isMissing", CITY), 1.0, 0.0),
    }
    extreme = {"outliers": "asExtremeValues", "lowValue": -500, "highValue": 700}
    fields: list[Element | str] = [
        tag("MiningField", name="balance", missingValueReplacement=900, **extreme),
        tag("MiningField", name="income", outliers="asMissingValues", lowValue=1e4, highValue=4e4),
        tag(
            "MiningField",
            name="plan",
            invalidValueTreatment="asValue",
            invalidValueReplacement="pro",
        ),
        tag("MiningField", name="city", invalidValueTreatment="asMissing"),
        "age",
        "ratio",
    ]
    return Document(showing(expressions, fields=fields), ("jpmml",), has_strangers=True)
