"""CatBoost fixtures. The answers are those of the trained model, before its export to JSON."""

import tempfile
from dataclasses import dataclass, field, replace
from typing import Any

import catboost
import numpy as np
import pandas as pd
from fixture import Array, Fixture, Run
from sample import LEVELS, NUMERIC, Split, scoring_rows

FOCAL = "Focal:focal_alpha=0.3;focal_gamma=2"
TASKS = {"Logloss": "binary", "CrossEntropy": "binary", FOCAL: "binary"}
TASKS |= {"MultiClass": "multiclass", "MultiClassOneVsAll": "multiclass"}
LINKED = ("Poisson", "Tweedie")
CATEGORIES = ["plan", "age", "city", "ratio", "shop"]
COUNTERS = ["Buckets:TargetBorderCount=2", "BinarizedTargetMeanValue:TargetBorderCount=3"]


@dataclass(frozen=True)
class Spec:
    name: str
    loss: str = "RMSE"
    target: str = "real"
    params: dict[str, Any] = field(default_factory=dict)
    features: list[str] = field(default_factory=lambda: NUMERIC)
    scale_and_bias: tuple[float, float] | None = None
    threshold: float | None = None
    extension: str = "json"
    refusal: str = ""
    is_summed: bool = False


SPECS = [
    Spec("regression"),
    Spec("scaled", "Quantile:alpha=0.8", scale_and_bias=(0.3, -7.0)),
    Spec("nan_max", params={"nan_mode": "Max"}),
    Spec("poisson", "Poisson", "positive"),
    Spec("tweedie", "Tweedie:variance_power=1.5", "positive"),
    Spec("ranking", "YetiRank", "grade"),
    Spec("binary_labels", "Logloss", "answer", threshold=0.3),
    Spec("cross_entropy", "CrossEntropy", "share"),
    Spec("multiclass_labels", "MultiClass", "size", features=CATEGORIES),
    Spec("one_versus_all", "MultiClassOneVsAll", "sparse_grade"),
    Spec("absent_class", "MultiClass", "gapped_grade", {"classes_count": 4}),
    Spec("focal", FOCAL, "binary"),
    Spec("booleans", "Logloss", "flag", features=["member", "ratio"]),
    Spec("depthwise", "MultiClass", "grade", {"grow_policy": "Depthwise"}),
    Spec("lossguide", params={"grow_policy": "Lossguide", "max_leaves": 6}, features=CATEGORIES),
    Spec("one_hot", params={"one_hot_max_size": 99, "iterations": 12}, features=["path", "place"]),
    Spec("hashes", params={"iterations": 6}, features=["path"]),
    Spec("counter_kinds", params={"simple_ctr": [*COUNTERS, "Borders:TargetBorderCount=3"],
                                  "max_ctr_complexity": 1, "iterations": 8}, features=CATEGORIES),
    Spec("combinations", "Logloss", "binary", features=["plan", "age", "city", "place"],
         params={"max_ctr_complexity": 3, "one_hot_max_size": 3, "model_size_reg": 0,
                 "iterations": 5, "depth": 5}),
]  # fmt: skip
BINARY = "scaled nan_max binary_labels multiclass_labels depthwise lossguide one_hot counter_kinds combinations"
SPECS += [
    replace(it, name=f"{it.name}_cbm", extension="cbm") for it in SPECS if it.name in BINARY.split()
]
CUTS = {"simple_ctr": [f"Borders:TargetBorderCount={count}" for count in (1, 4)], "iterations": 6}
SPECS += [
    Spec("summed", "MultiClassOneVsAll", "grade", {"iterations": 1}, is_summed=True),
    Spec("summed_cbm", "MultiClassOneVsAll", "grade", extension="cbm", is_summed=True),
    Spec("two_cuts_cbm", params=CUTS, features=["city", "shop"], extension="cbm"),
    Spec(
        "refuse_two_cuts",
        params=CUTS | {"max_ctr_complexity": 1},
        features=["plan"],
        refusal="as .cbm",
    ),
]


def _pool(spec: Spec, frame: pd.DataFrame, **more: Any) -> catboost.Pool:
    categorical = [name for name in spec.features if name in LEVELS]
    texts = {name: [str(cell) for cell in frame[name]] for name in categorical}  # NULL is "nan"
    return catboost.Pool(frame[spec.features].assign(**texts), cat_features=categorical, **more)


def _train(run: Run, spec: Spec, data: pd.DataFrame) -> catboost.CatBoost:
    params = {
        "loss_function": spec.loss,
        "iterations": run.rounds,
        "depth": run.depth,
        "learning_rate": 0.4,
        "random_seed": run.seed,
        "thread_count": 1,
        "verbose": False,
        "allow_writing_files": False,
    }
    kind = catboost.CatBoostRegressor if spec.loss.startswith(LINKED) else catboost.CatBoost
    model = catboost.CatBoostClassifier() if spec.loss in TASKS else kind()
    model.set_params(**(params | spec.params))
    groups = np.arange(len(data)) // 20 if spec.loss == "YetiRank" else None
    model.fit(_pool(spec, data, label=data[spec.target], group_id=groups))
    if spec.scale_and_bias:
        model.set_scale_and_bias(*spec.scale_and_bias)
    if spec.threshold:
        model.set_probability_threshold(spec.threshold)
    for key in ("model_guid", "train_finish_time", "training"):  # these differ between runs
        del model.get_metadata()[key]
    if spec.is_summed:
        model = catboost.to_classifier(catboost.sum_models([model, model]))
        del model.get_metadata()["model_guid"]
    return model


def _splits(model: catboost.CatBoost, features: list[str]) -> list[Split]:
    borders = model.get_borders().items()
    return [(features[index], float(border)) for index, each in borders for border in each]


def _through_json(model: catboost.CatBoost) -> catboost.CatBoost:
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(f"{folder}/model.json", format="json")
        return catboost.CatBoost().load_model(f"{folder}/model.json", format="json")


def _write_answers(spec: Spec, fixture: Fixture, model: Any, rows: pd.DataFrame) -> None:
    pool = _pool(spec, rows)
    if spec.loss in TASKS:
        fixture.labels = [str(label) for label in model.classes_] or ["0", "1"]
        labels = np.ravel(model.predict(pool))
        chosen: Array = np.array([fixture.labels.index(str(label)) for label in labels])
        fixture.write_expected(model.predict_proba(pool), chosen)
    else:
        margin = model.predict(pool, prediction_type="RawFormulaVal")
        fixture.write_expected(model.predict(pool), margin=margin)
    fixture.write_rows(rows)
    # The export as JSON renumbers the leaves of trees that are not symmetric, and only after it do
    # the contributions of a Lossguide model add up to its prediction.
    exported = _through_json(model) if "grow_policy" in spec.params else model
    fixture.write_leaves((exported if spec.extension == "json" else model).calc_leaf_indexes(pool))
    # CatBoost explains neither a scaled model nor a class that it never met.
    if not spec.scale_and_bias and "classes_count" not in spec.params:
        shap = exported.get_feature_importance(pool, type="ShapValues", thread_count=1)
        fixture.write_contributions(spec.features, shap)


def _make(run: Run, spec: Spec, name: str) -> None:
    data = run.data.assign(
        answer=run.data.binary.map({0: "no", 1: "yes"}),
        size=run.data.grade.map({0: "small", 1: "medium", 2: "large"}),
        gapped_grade=run.data.grade.map({0: 0, 1: 1, 2: 3}),
        flag=run.data.binary > 0,
        sparse_grade=run.data.grade.map({0: -1, 1: 4, 2: 10}),
    )
    model = _train(run, spec, data)
    path = run.model_path(name, spec.extension)
    model.save_model(str(path), format=spec.extension)
    task = TASKS.get(spec.loss, "regression")
    fixture = Fixture(path, "catboost", catboost.__version__, f"catboost-{spec.extension}", task)
    if spec.refusal:
        fixture.write_refusal(spec.refusal)
        return
    specials = [-0.0, 3e38, np.inf, -np.inf]
    rows = scoring_rows(data, spec.features, _splits(model, spec.features), specials, run.scale)
    _write_answers(spec, fixture, model, rows)


def main() -> None:
    run = Run.from_arguments()
    for spec in SPECS:
        if run.wants(name := f"cat_{spec.name}"):
            _make(run, spec, name)


if __name__ == "__main__":
    main()
