"""Whole pipelines export, and score rows that the export has not seen as they do themselves."""

import lightgbm
import numpy as np
import own_steps as own
import pandas as pd
import pytest
import xgboost
from accounts import CHURNED, KNOWN, NEW, RISK, check
from sklearn import ensemble
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector
from sklearn.compose import make_column_transformer as by_column
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline as chain
from sklearn.pipeline import make_union
from sklearn.preprocessing import FunctionTransformer as Function
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder

pytestmark = pytest.mark.filterwarnings("ignore")
NUMBERS, LEVELS = ["age", "income", "debt", "visits"], ["plan", "city", "job"]
SMALL = {"n_estimators": 12, "max_depth": 4, "n_jobs": 1, "random_state": 0}


def xgb(**more):
    return xgboost.XGBClassifier(**SMALL, **more)


def lgb():
    return lightgbm.LGBMClassifier(**SMALL, verbose=-1, min_data_per_group=5, min_child_samples=5)


def forest():
    return ensemble.RandomForestClassifier(**SMALL)


def histogram(**more):
    return ensemble.HistGradientBoostingClassifier(max_iter=12, **more)


def one_hot(**more):
    return OneHotEncoder(handle_unknown="ignore", **more)


def encode(levels=LEVELS, **more):
    numbers = chain(SimpleImputer(strategy="median"), StandardScaler())
    texts = chain(SimpleImputer(strategy="constant", fill_value="none"), one_hot())
    return by_column(
        (numbers, make_column_selector(dtype_include="number")), (texts, levels), **more
    )


def only(*more):
    return own.Select([*NUMBERS, *more])


def cycles(X):
    angle = 2 * np.pi * X["seen"].dt.month / 12
    return pd.DataFrame({"sin": np.sin(angle), "cos": np.cos(angle), "log": np.log(X["age"])})


def bands(X):
    return X.assign(band=pd.cut(X.age, [0, 30, 50, 120]), kind=X.plan + "/" + X.phone)


def as_categories(X):
    return X.astype({name: "category" for name in X.columns if X[name].dtype.kind == "O"})


CLASSIFIERS = {
    "ratios": lambda: chain(only("id"), own.Ratios(), xgb()),
    "dates and text": lambda: chain(
        own.Dates(), own.Words(), encode(["city", "host", "title"]), lgb()
    ),
    "sparse": lambda: chain(own.Ratios(), encode(sparse_threshold=1), xgb()),
    "group medians": lambda: chain(
        own.GroupMedians(), only(), StandardScaler(), LogisticRegression()
    ),
    "medians by row": lambda: chain(own.GroupMediansByRow(), only(), forest()),
    "merge": lambda: chain(own.Merged(["city", "phone"]), only("above", "size", "plan_age"), lgb()),
    "target means": lambda: chain(only(*LEVELS), own.TargetMeans(LEVELS), histogram()),
    "inside columns": lambda: chain(
        by_column(
            (chain(own.RareLevels(), OneHotEncoder(drop="first")), LEVELS),
            (chain(SimpleImputer(add_indicator=True), own.Winsorizer(), own.Combined()), NUMBERS),
            (Function(lambda it: it.str.len().to_frame()), "email"),
            ("passthrough", ["member", "rate"]),
        ),
        forest(),
    ),
    "pandas output": lambda: chain(
        by_column(
            (chain(SimpleImputer(), own.Winsorizer()), NUMBERS),
            (chain(own.RareLevels(), one_hot(sparse_output=False)), LEVELS),
            verbose_feature_names_out=False,
        ),
        Function(lambda X: X.assign(product=X.capped0 * X.plan_pro)),
        xgb(),
    ).set_output(transform="pandas"),
    "after an imputer": lambda: chain(
        only(*LEVELS),
        by_column((SimpleImputer(strategy="most_frequent"), LEVELS), remainder="passthrough"),
        Function(lambda X: pd.DataFrame(X, columns=LEVELS + NUMBERS)),
        Function(lambda X: X[NUMBERS].astype(float).assign(n=X.city.str.len())),
        lgb(),
    ),
    "dummies": lambda: chain(only(*LEVELS, "kids"), own.Dummies([*LEVELS, "kids"]), xgb()),
    "dummies by loop": lambda: chain(only(*LEVELS, "tier"), own.DummiesByLoop(), histogram()),
    "label encoders": lambda: chain(only(*LEVELS), own.Labels(LEVELS), xgb()),
    "steps inside a step": lambda: chain(own.Holder(LEVELS), LogisticRegression()),
    "xgboost's categories": lambda: chain(
        only(*LEVELS, "tier"), own.Categories(LEVELS), xgb(enable_categorical=True)
    ),
    "lightgbm's categories": lambda: chain(
        own.Words(), only("city", "host", "job"), Function(as_categories), lgb()
    ),
    "histogram's categories": lambda: chain(
        only(*LEVELS), own.Categories(LEVELS), histogram(categorical_features="from_dtype")
    ),
    "bands": lambda: chain(
        Function(bands),
        by_column((one_hot(), ["band"]), (TargetEncoder(), ["kind", "city"])),
        forest(),
    ),
    "ordinal": lambda: chain(
        own.Words(),
        by_column(
            (
                OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
                ["city", "title"],
            )
        ),
        lgb(),
    ),
    "words": lambda: chain(
        by_column(
            (TfidfVectorizer(ngram_range=(1, 2), stop_words=["mr"], sublinear_tf=True), "name"),
            (CountVectorizer(), "email"),
        ),
        LogisticRegression(),
    ),
    "records": lambda: chain(
        Function(lambda X: X[["city", "plan", "debt", "visits"]].to_dict("records")),
        DictVectorizer(),
        xgb(),
    ),
    "segments": own.Segments,
    "cycles": lambda: chain(Function(cycles), histogram()),
    "float32": lambda: chain(
        only("rate"), Function(lambda X: np.log1p(X.astype("float32"))), StandardScaler(), xgb()
    ),
    "union": lambda: chain(
        make_union(
            chain(only(), SimpleImputer(), PCA(2)),
            Function(lambda X: X.apply(own.points, axis=1).values.reshape(-1, 1)),
        ),
        SelectKBest(k=2),
        forest(),
    ),
    "checks": lambda: chain(own.Checked(), only(), own.FramedScaler(), xgb()),
    "keywords": lambda: chain(only(), Function(np.clip, kw_args={"a_min": 1, "a_max": 4e4}), lgb()),
    "made dense": lambda: chain(
        encode(sparse_threshold=1), Function(lambda X: X.toarray()), histogram()
    ),
    "search": lambda: GridSearchCV(
        chain(only(), own.Ratios(), xgb()), {"xgbclassifier__max_depth": [2, 3]}, cv=2
    ),
    "calibrated": lambda: CalibratedClassifierCV(
        chain(own.Words(), encode(["host"]), forest()), cv=2
    ),
    "voting": lambda: ensemble.VotingClassifier(
        [
            ("a", chain(only(), own.Ratios(), lgb())),
            ("b", chain(own.Holder(LEVELS), LogisticRegression())),
        ],
        voting="soft",
    ),
    "stacking": lambda: chain(
        own.Dates(),
        ensemble.StackingClassifier(
            [("a", chain(only("tenure"), xgb())), ("b", chain(own.Holder(LEVELS), forest()))], cv=2
        ),
    ),
    "own cutoff": lambda: own.Cutoff(chain(only(), own.Ratios(), lgb())),
    "no probabilities": lambda: chain(own.Holder(LEVELS), RidgeClassifier()),
}
REGRESSORS = {
    "blend": lambda: chain(own.Holder(LEVELS), own.Blend([Ridge(), xgboost.XGBRegressor(**SMALL)])),
    "logarithm": lambda: TransformedTargetRegressor(
        chain(own.Dates(), encode(), Ridge()), func=np.log1p, inverse_func=np.expm1
    ),
    "own target": lambda: TransformedTargetRegressor(
        chain(own.Holder(LEVELS), Ridge()), func=lambda y: y / 10, inverse_func=lambda y: y * 10
    ),
}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifier(name, tmp_path):
    rows = KNOWN.drop(columns="score")
    check(CLASSIFIERS[name]().fit(rows, CHURNED), tmp_path, rows, NEW.drop(columns="score"))


@pytest.mark.parametrize("name", REGRESSORS)
def test_a_regressor(name, tmp_path):
    check(REGRESSORS[name]().fit(KNOWN, RISK.abs()), tmp_path)


def test_several_classes_by_name(tmp_path):
    grades = pd.qcut(RISK, 3, labels=["low", "mid", "high"]).astype(str)
    check(chain(own.Words(), encode(["city"]), forest()).fit(KNOWN, grades), tmp_path)


def test_a_function_of_one_probability(tmp_path):
    pipeline = chain(only(), own.Ratios(), lgb()).fit(KNOWN, CHURNED)
    assert check(lambda X: pipeline.predict_proba(X)[:, 1], tmp_path).labels == ["0", "1"]
    assert not check(lambda X: pipeline.predict_proba(X)[:, 0], tmp_path).labels


def test_an_own_class_that_adds_nothing_keeps_its_explanations(tmp_path):
    class Passing(own.Cutoff):
        def predict(self, X):
            return self.model.predict(X)

    pipeline = Passing(chain(only(), own.Ratios(), lgb())).fit(KNOWN, CHURNED.map({0: "a", 1: "b"}))
    margins = check(pipeline, tmp_path).explain(NEW).sum(axis=1)
    np.testing.assert_allclose(1 / (1 + np.exp(-margins)), pipeline.predict_proba(NEW)[:, 1])


def test_catboost_takes_computed_texts(tmp_path):
    catboost = pytest.importorskip("catboost")
    settings = {"iterations": 8, "thread_count": 1, "silent": True, "allow_writing_files": False}
    model = catboost.CatBoostClassifier(cat_features=["city", "host", "kids"], **settings)
    filled = Function(lambda X: X.fillna({"city": "none"}))
    check(
        chain(own.Words(), only("city", "host", "kids"), filled, model).fit(KNOWN, CHURNED),
        tmp_path,
    )


def test_gaps_that_are_none(tmp_path):
    def as_objects(rows):
        texts = rows[LEVELS].astype(object)
        return rows[NUMBERS].join(texts.where(texts.notna(), None))

    spelled = Function(lambda X: X.assign(job=X.job.map(lambda it: "?" if it is None else it[:3])))
    pipeline = chain(spelled, encode(), forest()).fit(as_objects(KNOWN), CHURNED)
    check(pipeline, tmp_path, as_objects(KNOWN), as_objects(NEW))


class Aligned(own.Step):
    def learn(self, X, y):
        self.names_ = list(X)

    def transform(self, X):
        return X.reindex(columns=self.names_, fill_value=0)


class Listed(own.Step):
    @property
    def watched(self):
        return self._cities

    def learn(self, X, y):
        self._cities = {"Riga"}

    def transform(self, X):
        return X.city.map(lambda it: it in self.watched).to_frame()


@pytest.mark.parametrize("steps", [[Function(pd.get_dummies), Aligned()], [Listed()]])
def test_a_level_of_training_that_the_exported_rows_lack(steps, tmp_path):
    pipeline = chain(own.Select(["city"]), *steps, LogisticRegression()).fit(KNOWN, CHURNED)
    check(pipeline, tmp_path, KNOWN[KNOWN.city != "Riga"])


class Foreign(TransformerMixin, BaseEstimator):
    """As a class of a library whose steps are read, but not this one."""

    __module__ = "category_encoders.foreign"

    def fit(self, X, y):
        self.means_ = y.groupby(X.plan).mean()
        return self

    def transform(self, X):
        return X.plan.map(self.means_).to_frame()


def test_a_third_partys_step_that_is_not_read_is_traced(tmp_path):
    check(
        chain(own.Select(["plan"]), Foreign(), LogisticRegression()).fit(KNOWN, CHURNED), tmp_path
    )


def test_a_matrix(tmp_path):
    known, new = (rows[["debt", "age", "lat"]].to_numpy() for rows in (KNOWN, NEW))
    check(chain(own.Winsorizer(), own.Combined(), xgb()).fit(known, CHURNED), tmp_path, known, new)


@pytest.mark.parametrize("trainer", [xgboost, lightgbm])
def test_a_function_around_a_booster(trainer, tmp_path):
    prepare = chain(only(), own.Ratios()).fit(KNOWN).transform
    if trainer is xgboost:
        booster = xgboost.train(
            {"objective": "binary:logistic"}, xgboost.DMatrix(prepare(KNOWN), CHURNED)
        )
        model = check(lambda X: booster.predict(xgboost.DMatrix(prepare(X))), tmp_path)
    else:
        booster = lightgbm.train(
            {"objective": "binary", "verbose": -1}, lightgbm.Dataset(prepare(KNOWN), CHURNED), 8
        )
        model = check(lambda X: booster.predict(prepare(X)), tmp_path)
    assert model.explain(NEW).shape == (len(NEW), len(NEW.columns) + 1)
