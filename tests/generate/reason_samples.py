"""Models that add up, with the reasons that the shap package gives for them.

It writes `tests/samples/reasons`. Where shap has no explainer for a kind of model, its exact
explainer is run on the margin as a function of the raw columns.
"""

import argparse
import json
import pickle
import subprocess
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shap
from interpret.glassbox import ExplainableBoostingClassifier
from optbinning import BinningProcess, Scorecard
from scipy.special import expit
from sklearn import compose, ensemble, linear_model, preprocessing
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union

NUMBERS = ["age", "income", "debt"]
COLUMNS = [*NUMBERS, "years", "home"]
HOMES = np.array(["own", "rent", "family"])
EXPLAINED_ROWS = 12
GROUPS = {"Income and debt": ["income", "debt"], "Time in job": ["years"], "Housing": ["home"]}


def applicants(count: int = 600) -> pd.DataFrame:
    """Only `balance` and `branch` have more values than a baseline's histogram keeps apart."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "age": random.integers(20, 70, count),
            "income": random.lognormal(3.8, 0.4, count).round(),
            "debt": random.gamma(2, 8, count).round(),
            "years": np.where(random.random(count) < 0.15, np.nan, random.integers(0, 30, count)),
            "home": random.choice(HOMES, count, p=[0.7, 0.2, 0.1]),
            "balance": random.normal(900, 700, count).round(2),
            "region": random.choice(["north", "south"], count),
        }
    )
    risk = 0.09 * rows.debt - 0.03 * rows.income - 0.02 * rows.age + 1.2 * (rows.home == "rent")
    risk += 0.8 - 0.04 * rows.years.fillna(0) + 1.5 * ((rows.age < 35) & (rows.debt > 15))
    rows["loss"] = (risk + random.logistic(size=count)).round(3)
    rows["branch"] = [f"b{it}" for it in random.integers(0, 400, count)]
    return rows


def steps() -> Any:
    numbers = make_pipeline(SimpleImputer(strategy="median"), preprocessing.StandardScaler())
    return compose.ColumnTransformer(
        [("num", numbers, [*NUMBERS, "years"]), ("cat", preprocessing.OneHotEncoder(), ["home"])]
    )


def logistic(strength: float = 1.0) -> Any:
    return linear_model.LogisticRegression(C=strength, max_iter=2000)


def scaled(last: Any) -> Any:
    return make_pipeline(preprocessing.StandardScaler(), last)


def exact(margin: Callable[[Any], Any], background: Any, rows: Any) -> Any:
    """Shapley values against every row of the background, with the bias last."""
    names = list(rows)

    def coded(frame: Any) -> Any:
        codes = {name: at for at, name in enumerate(HOMES)}
        return (frame.assign(home=frame.home.map(codes)) if "home" in names else frame).to_numpy(
            float
        )

    def of_codes(matrix: Any) -> Any:
        frame = pd.DataFrame(matrix, columns=names)
        return margin(
            frame.assign(home=HOMES[frame.home.astype(int)]) if "home" in names else frame
        )

    masker = shap.maskers.Independent(coded(background), max_samples=len(background))
    found = shap.explainers.Exact(of_codes, masker)(coded(rows), silent=True)
    return np.column_stack([found.values, found.base_values])


def linear(model: Any, training: Any, rows: Any) -> Any:
    """shap's linear explainer, for one step and a linear model."""
    masker = shap.maskers.Independent(model[0].transform(training), max_samples=len(training))
    found = shap.LinearExplainer(model[1], masker)(model[0].transform(rows))
    return np.column_stack([found.values, found.base_values])


def trees(model: Any, rows: Any) -> Any:
    found = shap.TreeExplainer(model)(rows)
    values = np.concatenate([found.values, found.base_values[:, None]], axis=1)
    return values[:, :, 1] if values.ndim == 3 else values


def as_probability(log_odds: Any) -> Any:
    """The rescale rule of DeepSHAP, on values with the bias last."""
    total, bias = log_odds.sum(axis=1), log_odds[:, -1]
    slope = (expit(total) - expit(bias)) / (total - bias)
    return np.column_stack([log_odds[:, :-1] * slope[:, None], expit(bias)])


class Samples:
    def __init__(self, folder: Path):
        self.folder, self.cases = folder, list[dict[str, Any]]()
        self.all = applicants()
        self.bad = (self.all.loss > 0).astype(int)
        self.table, self.numbers = self.all[COLUMNS], self.all[NUMBERS]
        self.rows, self.few = self.table[:EXPLAINED_ROWS], self.numbers[:EXPLAINED_ROWS]

    def save(self, name: str, model: Any, **facts: Any) -> None:
        (self.folder / f"{name}.pkl").write_bytes(pickle.dumps(model, protocol=4))
        self.cases.append({"model": f"{name}.pkl", **facts})

    def explained(
        self, name: str, model: Any, values: Any, columns: list[str], **facts: Any
    ) -> None:
        reasons = dict(zip([*columns, "bias"], values.T.tolist(), strict=True))
        self.save(name, model, reasons=reasons, **facts)

    def prepared(self, fitted_steps: Any, rows: Any) -> dict[str, list[float]]:
        matrix = fitted_steps.transform(rows)
        matrix = matrix.toarray() if hasattr(matrix, "toarray") else matrix
        return dict(zip(fitted_steps.get_feature_names_out(), matrix.T.tolist(), strict=True))

    def linear_models(self) -> None:
        table, numbers, rows, few = self.table, self.numbers, self.rows, self.few
        model = scaled(logistic()).fit(numbers, self.bad)
        self.explained("scaled", model, linear(model, numbers, few), NUMBERS)

        model = make_pipeline(steps(), logistic()).fit(table, self.bad)
        values, prepared = (
            exact(model.decision_function, table, rows),
            self.prepared(model[0], rows),
        )
        self.explained("loans", model, values, COLUMNS, baseline=True, prepared=prepared)

        model = logistic().fit(numbers, np.digitize(self.all.loss, [-1, 1]))
        values = exact(lambda it: model.decision_function(it)[:, 2], numbers, few)
        self.explained("grades", model, values, NUMBERS, baseline=True, options="class=2")

        wide = self.all[["age", "balance"]]
        model = linear_model.Ridge().fit(wide, self.all.loss + wide.balance / 500)
        values = exact(model.predict, wide, wide[:EXPLAINED_ROWS])
        self.explained("balances", model, values, list(wide), baseline=True)

        branches, encoder = self.all[["branch"]], preprocessing.OneHotEncoder(sparse_output=False)
        model = make_pipeline(encoder, linear_model.Ridge()).fit(branches, self.all.loss)
        each = linear(model, branches, branches[:EXPLAINED_ROWS])
        values = np.column_stack([each[:, :-1].sum(axis=1), each[:, -1]])
        self.explained("branches", model, values, ["branch"], baseline=True)

        model = make_pipeline(PCA(2), linear_model.Ridge()).fit(numbers, self.all.loss)
        values, prepared = exact(model.predict, numbers, few), self.prepared(model[0], few)
        self.explained("projected", model, values, NUMBERS, prepared=prepared)

        products = preprocessing.PolynomialFeatures(interaction_only=True)
        model = make_pipeline(products, linear_model.Ridge()).fit(numbers, self.all.loss)
        values = exact(model.predict, numbers.mean().to_frame().T, few)
        self.explained("products", model, values, NUMBERS, baseline=True)

    def tables(self) -> None:
        table, rows = self.table, self.rows
        process = BinningProcess(COLUMNS, categorical_variables=["home"])
        card = Scorecard(process, logistic(), "min_max", {"min": 300, "max": 850})
        card.fit(table, self.bad, metric_missing="empirical")
        self.explained("scorecard", card, exact(card.decision_function, table, rows), COLUMNS)
        values = exact(card.score, table, rows)
        self.cases.append(
            {
                "model": "scorecard.pkl",
                "options": "target=points",
                "reasons": dict(zip([*COLUMNS, "bias"], values.T.tolist(), strict=True)),
            }
        )

        quick = {"outer_bags": 1, "max_rounds": 60, "max_bins": 16, "n_jobs": 1}
        model = ExplainableBoostingClassifier(interactions=0, **quick).fit(table, self.bad)
        self.explained("boosted", model, exact(model.decision_function, table, rows), COLUMNS)

        model = ExplainableBoostingClassifier(
            interactions=[(0, 2)], max_interaction_bins=6, **quick
        )
        model.fit(table, self.bad)
        usual = model.eval_terms(table).mean(axis=0)
        shares = [
            [(at in it) / len(it) for at in range(len(COLUMNS))] for it in model.term_features_
        ]
        bias = np.full(len(rows), model.intercept_[0] + usual.sum())
        values = np.column_stack([(model.eval_terms(rows) - usual) @ shares, bias])
        self.explained("paired", model, values, COLUMNS)

    def ensembles(self) -> None:
        numbers, few, bad = self.numbers, self.few, self.bad
        boosting = ensemble.GradientBoostingClassifier(n_estimators=8, random_state=0)
        forest = ensemble.RandomForestClassifier(4, max_depth=3, random_state=0)

        model = CalibratedClassifierCV(boosting, cv=3, method="isotonic").fit(numbers, bad)
        values = np.mean([trees(it.estimator, few) for it in model.calibrated_classifiers_], axis=0)
        self.explained("calibrated_trees", model, values, NUMBERS)

        model = scaled(CalibratedClassifierCV(logistic(), cv=3)).fit(numbers, bad)
        folds = [[model[0], it.estimator] for it in model[1].calibrated_classifiers_]
        values = np.mean([linear(it, numbers, few) for it in folds], axis=0)
        self.explained("calibrated", model, values, NUMBERS)

        halves = [self.all.region == it for it in ("north", "south")]
        both = [scaled(logistic()).fit(numbers[halves[0]], bad[halves[0]])]
        both.append(clone(boosting).fit(numbers[halves[1]], bad[halves[1]]))
        each = [linear(both[0], numbers[halves[0]], few), trees(both[1], few)]
        self.explained("folds", both, np.mean(each, axis=0), NUMBERS, options="combine=mean")
        values = np.where(halves[0].to_numpy()[: len(few), None], *each)
        by_region = dict(zip(["north", "south"], both, strict=True))
        self.explained("segments", by_region, values, NUMBERS, options="segment=region")

        def probabilities(fitted: Any) -> Any:
            log_odds = [linear(fitted[0], numbers, few), trees(fitted[1], few)]
            return np.array([*map(as_probability, log_odds), trees(fitted[2], few)])

        members = [("linear", scaled(logistic())), ("boosting", boosting), ("forest", forest)]
        model = ensemble.VotingClassifier(members, voting="soft", weights=[3, 2, 1])
        values = np.average(probabilities(model.fit(numbers, bad).estimators_), 0, [3, 2, 1])
        self.explained("vote", model, values, NUMBERS)

        model = ensemble.StackingClassifier(members, logistic(), cv=2).fit(numbers, bad)
        last = model.final_estimator_
        values = np.tensordot(last.coef_[0], probabilities(model.estimators_), 1)
        values[:, -1] += last.intercept_[0]
        self.explained("stack", model, values, NUMBERS)

        self.save(
            "hard_vote", ensemble.VotingClassifier(members).fit(numbers, bad), refusal="hard vote"
        )
        model = make_pipeline(preprocessing.Normalizer(), logistic()).fit(numbers, bad)
        self.save("normalized", model, refusal="a Normalizer")

    def names(self) -> None:
        filled = SimpleImputer(add_indicator=True)
        powers = preprocessing.PolynomialFeatures(3)
        bins = preprocessing.KBinsDiscretizer(3, strategy="uniform")
        first = compose.ColumnTransformer(
            [
                ("fill", filled, ["years"]),
                ("both", make_union(bins, preprocessing.SplineTransformer(3, 2)), ["age"]),
                ("powers", powers, ["income", "debt"]),
                ("home", preprocessing.OneHotEncoder(drop="first"), ["home"]),
            ],
            remainder="passthrough",
        )
        table = self.all[[*COLUMNS, "balance"]]
        last = ensemble.RandomForestClassifier(2, max_depth=2, random_state=0)
        model = make_pipeline(first, last).fit(table, self.bad)
        self.save("named", model, prepared=self.prepared(model[0], table[:EXPLAINED_ROWS]))

        plain = steps().set_params(verbose_feature_names_out=False)
        model = make_pipeline(plain, clone(last)).fit(self.table, self.bad)
        self.save("unprefixed", model, prepared=self.prepared(model[0], self.rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out", type=Path, default=Path(__file__).parents[1] / "samples" / "reasons"
    )
    parser.add_argument("tool", help="the scoredata program, which makes a baseline")
    arguments = parser.parse_args()
    folder = arguments.out
    folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    samples = Samples(folder)
    for make in (samples.linear_models, samples.tables, samples.ensembles, samples.names):
        make()
    rows = samples.all.drop(columns="loss").rename_axis("id")
    rows.to_csv(folder / "training.tsv", sep="\t", na_rep="\\N")
    lines = ",\n".join(json.dumps(case) for case in samples.cases)
    (folder / "expected.json").write_text(f"[\n{lines}\n]\n")
    (folder / "reasons.json").write_text(json.dumps(GROUPS) + "\n")
    audit = [arguments.tool, "audit", folder / "loans.pkl", folder / "training.tsv", "--json"]
    (folder / "baseline.json").write_bytes(subprocess.check_output(audit))


if __name__ == "__main__":
    main()
