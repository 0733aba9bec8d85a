"""Whole scikit-learn pipelines, converted by skl2onnx. The answers are ONNX Runtime's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import skl2onnx
from fixture import Fixture, Run
from sample import LEVELS, NUMERIC, scoring_rows
from sklearn import (
    decomposition,
    ensemble,
    feature_selection,
    linear_model,
    neural_network,
    svm,
    tree,
)
from sklearn import preprocessing as prep
from sklearn.compose import make_column_transformer as by_column
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline as chain

OPSETS = {"": 18, "ai.onnx.ml": 3}
NAMED = ["plan", "city"]


@dataclass(frozen=True)
class Recipe:
    """A pipeline, and the flaws that its graph has an answer for."""

    estimator: Any
    target: str
    features: list[str]
    takes_null: bool = False
    takes_unseen: bool = False
    dtype: Any = np.float32
    refusal: str = ""


def _recipes(run: Run) -> Iterator[tuple[str, Recipe]]:
    sized = {"max_depth": run.depth + 1, "random_state": run.seed, "n_estimators": run.rounds}
    numbers = chain(SimpleImputer(strategy="median"), prep.StandardScaler())
    filled = SimpleImputer(missing_values="", strategy="most_frequent")
    names = chain(filled, prep.OneHotEncoder(handle_unknown="ignore"))
    forest = ensemble.RandomForestClassifier(**sized)
    steps = chain(by_column((numbers, NUMERIC), (names, NAMED)), forest)
    yield "forest", Recipe(steps, "answer", NUMERIC + NAMED, takes_null=True, takes_unseen=True)

    coded = prep.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    columns = by_column(
        (coded, ["city", "shop"]),
        (prep.TargetEncoder(), ["plan"]),
        (prep.KBinsDiscretizer(4, encode="onehot-dense"), ["income"]),
        (prep.Binarizer(threshold=0.5), ["ratio"]),
        (prep.MinMaxScaler(clip=True), ["age", "balance"]),
    )
    steps = chain(columns, ensemble.GradientBoostingRegressor(**sized))
    yield "codes", Recipe(steps, "real", [*NUMERIC, *NAMED, "shop"], takes_unseen=True)

    columns = by_column(
        (prep.OneHotEncoder(drop="first"), ["plan", "shop"]), (prep.RobustScaler(), NUMERIC)
    )
    steps = chain(columns, linear_model.LogisticRegression())
    yield "logistic", Recipe(steps, "answer", [*NUMERIC, "plan", "shop"])

    steps = chain(by_column((prep.OneHotEncoder(max_categories=4), NAMED)), linear_model.Ridge())
    yield "infrequent", Recipe(steps, "real", NAMED)

    steps = chain(
        prep.StandardScaler(),
        prep.PolynomialFeatures(),
        decomposition.PCA(6, whiten=True),
        feature_selection.SelectKBest(k=4),
        linear_model.LogisticRegression(),
    )
    yield "polynomial", Recipe(steps, "grade", NUMERIC)

    steps = chain(SimpleImputer(), prep.MaxAbsScaler(), prep.Normalizer(), linear_model.Ridge())
    yield "normalized", Recipe(steps, "real", NUMERIC, takes_null=True)

    steps = chain(prep.StandardScaler(), ensemble.ExtraTreesRegressor(**sized))
    yield "double_trees", Recipe(steps, "real", NUMERIC, dtype=np.float64)
    steps = chain(prep.StandardScaler(), linear_model.LogisticRegression())
    yield "double_logistic", Recipe(steps, "binary", NUMERIC, dtype=np.float64)

    network = neural_network.MLPClassifier((4, 3), max_iter=30, random_state=run.seed)
    yield "network", Recipe(chain(prep.StandardScaler(), network), "grade", NUMERIC)
    descent = linear_model.SGDClassifier(loss="log_loss", alpha=0.01, random_state=run.seed)
    yield "descent", Recipe(chain(prep.StandardScaler(), descent), "answer", NUMERIC)
    counts = linear_model.PoissonRegressor()
    yield "poisson", Recipe(chain(prep.MinMaxScaler(), counts), "positive", NUMERIC)

    steps = chain(prep.PowerTransformer(), prep.MinMaxScaler(), linear_model.Ridge())
    yield "power", Recipe(steps, "real", NUMERIC)

    members = [("linear", linear_model.LogisticRegression()), ("forest", forest)]
    voting = ensemble.VotingClassifier(members, voting="soft", flatten_transform=False)
    yield "voting", Recipe(chain(prep.StandardScaler(), voting), "grade", NUMERIC)
    stacking = ensemble.StackingClassifier(members, cv=2)
    yield "stacking", Recipe(chain(prep.StandardScaler(), stacking), "answer", NUMERIC)
    stump = tree.DecisionTreeClassifier(max_depth=run.depth)
    bagging = ensemble.BaggingClassifier(stump, run.rounds, random_state=run.seed)
    yield "bagging", Recipe(bagging, "binary", NUMERIC)

    steps = chain(prep.StandardScaler(), svm.SVR(max_iter=3))
    yield "refuse_svm", Recipe(steps, "real", NUMERIC, refusal="SVMRegressor")


def _typed(table: pd.DataFrame, recipe: Recipe) -> pd.DataFrame:
    """A text tensor has no NULL, and skl2onnx asks for empty text in its place."""
    typed = table[recipe.features].fillna(dict.fromkeys(NAMED, ""))
    kinds = dict.fromkeys(NUMERIC, recipe.dtype) | dict.fromkeys(NAMED, object) | {"shop": np.int64}
    return typed.astype({name: kinds[name] for name in recipe.features})


def _convert(run: Run, recipe: Recipe) -> onnx.ModelProto:
    data = run.data.assign(answer=run.data.binary.map({0: "no", 1: "yes"}))
    data = data if recipe.takes_null else data.dropna()
    table = _typed(data, recipe)
    inputs = table.to_numpy() if recipe.features == NUMERIC else table
    fitted = recipe.estimator.fit(inputs, data[recipe.target].to_numpy())
    model: onnx.ModelProto = skl2onnx.to_onnx(fitted, inputs[:1], "pipeline", target_opset=OPSETS)
    if recipe.dtype is np.float64:  # the converter declares doubles where operators take floats
        last = model.graph.node[-1]
        if last.op_type == "TreeEnsembleRegressor":
            model.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT
        else:
            options = {id(fitted): {"zipmap": False}}
            model = skl2onnx.to_onnx(
                fitted, inputs[:1], "pipeline", options=options, target_opset=OPSETS
            )
    return model


def _write_answers(run: Run, recipe: Recipe, fixture: Fixture) -> None:
    rows = scoring_rows(run.data, recipe.features, [], [0.5, 30.0], run.scale)
    rows = pd.concat([rows, run.data[recipe.features].dropna().tail(10)], ignore_index=True)
    rows = rows if recipe.takes_null else rows.dropna()
    if not recipe.takes_unseen:
        rows = rows[~rows.isin(["elsewhere", 9999]).any(axis=1)]
    table, is_named = _typed(rows, recipe), any(name in LEVELS for name in recipe.features)
    feed = {name: table[[name]].to_numpy() for name in table} if is_named else {"X": table.values}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    *labels, output = onnxruntime.InferenceSession(fixture.model, options).run(None, feed)
    chosen = None
    if labels:
        names = list(recipe.estimator.classes_)
        if isinstance(output, list):
            output = np.array([[by_label[name] for name in names] for by_label in output])
        fixture.task = "binary" if len(names) == 2 else "multiclass"
        fixture.labels = [str(name) for name in names]
        chosen = np.array([names.index(label) for label in labels[0]])
    fixture.write_expected(output, chosen)
    fixture.notes |= {"model_has_feature_names": is_named, "by_default": True}
    unnamed = [f"f{index}" for index in range(len(recipe.features))]
    fixture.write_rows(rows if is_named else rows.set_axis(unnamed, axis=1))


def main() -> None:
    run = Run.from_arguments()
    onnxruntime.disable_telemetry_events()
    for name, recipe in _recipes(run):
        if not run.wants(f"onnxpipe_{name}"):
            continue
        np.random.seed(run.seed)
        path = run.model_path(f"onnxpipe_{name}", "onnx")
        onnx.save(_convert(run, recipe), path)
        fixture = Fixture(path, "onnxruntime", onnxruntime.__version__, "onnx", "regression")
        if recipe.refusal:
            fixture.write_refusal(recipe.refusal)
        else:
            _write_answers(run, recipe, fixture)


if __name__ == "__main__":
    main()
