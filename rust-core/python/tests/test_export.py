"""What `export` refuses, what its file holds, and what it leaves behind."""

import datetime
import doctest
import io
import pickletools
import random
import sys
import time
import zipfile

import numpy as np
import own_steps as own
import pandas as pd
import pytest
import scoredata
from accounts import CHURNED, KNOWN, NEW, check
from cases import ROOT
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

pytestmark = pytest.mark.filterwarnings("ignore")


def fitted(function):
    step = FunctionTransformer(
        lambda X: pd.DataFrame({"made": function(X)}).astype(float).fillna(0)
    )
    return make_pipeline(step, LogisticRegression()).fit(KNOWN, CHURNED)


def swallowed(X):
    try:
        return X.age - X.age.mean()
    except Exception:  # noqa: BLE001
        return X.age


def mended_with_a_median(X):
    return X.income.fillna(X.income.median()) if X.income.isna().any() else X.income


def running_total(X):
    totals = [0]
    for it in X.age:
        totals.append(totals[-1] + it)
    return totals[1:]


def whole_of(text):
    try:
        return int.from_bytes(bytes.fromhex(text))
    except TypeError:
        return 0
    except ValueError:
        return 0


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda X: X.age - X.age.mean(), "the mean of a column depends on other rows"),
        (lambda X: X.debt / np.max(X.debt), "the max of a column depends on other rows"),
        (lambda X: X.debt.rank(), "rank depends on other rows"),
        (lambda X: X.debt.shift(1), "shift depends on other rows"),
        (lambda X: X.groupby("plan").debt.transform("mean"), "groupby depends on other rows"),
        (lambda X: X.plan.map(X.plan.value_counts()), "value_counts depends on other rows"),
        (lambda X: X.age / len(X), "the number of rows"),
        (lambda X: X.age - X.age.iloc[0], "picking a row"),
        (lambda X: X.age + X.index, "the index is no column"),
        (lambda X: pd.qcut(X.debt, 3, labels=False), "qcut depends on other rows"),
        (lambda X: pd.cut(X.debt, 3, labels=False), "takes their edges from other rows"),
        (lambda X: X.plan.astype("category").cat.codes, "categories come from the rows at hand"),
        (lambda X: pd.get_dummies(X.plan, drop_first=True)["pro"], "drop_first"),
        (lambda X: (pd.Timestamp.now() - X.seen).dt.days, "reads the clock"),
        (lambda X: (pd.to_datetime("today") - X.seen).dt.days, "reads the clock"),
        (lambda X: datetime.date.today().year - X.seen.dt.year, "reads the clock"),
        (lambda X: X.since.map(lambda it: (datetime.date.today() - it).days), "reads the clock"),
        (lambda X: X.age + time.time() // 1e8, "reads the clock"),
        (lambda X: X.name.str.contains(r"M(?=r)"), "looks ahead"),
        (swallowed, "the mean of a column"),
        (mended_with_a_median, "the median of a column"),
        (lambda X: X.plan.map(whole_of), "this use of a value"),
    ],
)
def test_a_refusal_gives_the_line_and_a_way_out(function, words, tmp_path):
    with pytest.raises(scoredata.Error, match=words) as caught:
        scoredata.export(fitted(function), tmp_path / "model.scoredata", KNOWN)
    head, source, advice = str(caught.value).split("\n")
    assert head.startswith("cannot export step 'functiontransformer', test_export.py, line ")
    assert any(it in source for it in ("X.", "fromhex")) and advice.endswith(".")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda X: X.age + random.random() * 1e-9, "random numbers"),
        (lambda X: X.age + np.random.default_rng().normal(), "chance"),
        (running_total, "depends on other rows"),
        (lambda X: X.age + (9 if X.income.isna().any() else 0), "if row .* is scored alone"),
        # No real row is at this edge, where the function does otherwise than it does on a stand-in.
        (lambda X: X.age.map(lambda it: it > 99 and "Scalar" in repr(it.__init__)), "with age=100"),
    ],
)
def test_the_proof_finds_what_the_trace_cannot_see(function, words, tmp_path):
    with pytest.raises(scoredata.Error, match=words):
        scoredata.export(fitted(function), tmp_path / "model.scoredata", KNOWN)
    assert not list(tmp_path.iterdir())


def test_each_refused_branch_is_named(tmp_path):
    steps = make_column_transformer(
        (FunctionTransformer(lambda X: X.rank()), ["age"]), (KNNImputer(), ["income", "debt"])
    )
    with pytest.raises(scoredata.Error, match="(?s)'functiontransformer'.*rank.*KNNImputer"):
        scoredata.export(
            make_pipeline(steps, LogisticRegression()).fit(KNOWN, CHURNED), tmp_path / "a", KNOWN
        )


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([own.Select(["age"]), KNeighborsClassifier()], "KNeighborsClassifier is not supported"),
        (
            [FunctionTransformer(lambda X: X[["age"]][X.age > 0]), LogisticRegression()],
            "drops rows",
        ),
    ],
)
def test_a_pipeline_is_refused(steps, words, tmp_path):
    with pytest.raises(scoredata.Error, match=words):
        scoredata.export(make_pipeline(*steps).fit(KNOWN, CHURNED), tmp_path / "a", KNOWN)


@pytest.mark.parametrize(
    ("function", "change", "words"),
    [
        (
            lambda X: own.Checked().transform(X).age,
            {"age": -1},
            "'age' fails a check .*own_steps.py",
        ),
        (
            lambda X: X.plan.map(lambda it: {"basic": 1, "plus": 2, "pro": 3}[it]),
            {"plan": "x"},
            "KeyError",
        ),
        (
            lambda X: X.plan.map(lambda it: len(it.lower())),
            {"plan": None},
            "'plan' .* AttributeError",
        ),
        (lambda X: X.apply(lambda it: it.debt / it.age, axis=1), {"age": 0}, "ZeroDivisionError"),
        (lambda X: X.debt.astype(int), {"debt": np.nan}, "'debt' is missing"),
        (
            lambda X: pd.to_datetime(X.opened).dt.day,
            {"opened": "2021-02-30"},
            "'opened' .* no date",
        ),
    ],
)
def test_a_row_on_which_the_pipeline_raises_is_an_error(function, change, words, tmp_path):
    pipeline, rows = fitted(function), NEW[:1].assign(**change)
    model = check(pipeline, tmp_path)
    with pytest.raises((ArithmeticError, AttributeError, KeyError, ValueError)):
        pipeline.predict(rows)
    with pytest.raises(scoredata.Error, match=words):
        model.predict(rows)
    assert np.isnan(
        scoredata.load(tmp_path / "model.scoredata", invalid="null").predict(rows)
    ).all()


def test_options_are_stored_and_a_query_overrules_them(tmp_path):
    path, rows = tmp_path / "model.scoredata", NEW[:2].assign(debt=[1, np.nan])
    pipeline = fitted(lambda X: X.debt.astype(int))
    scoredata.export(
        pipeline, path, KNOWN, invalid="null", output="margin", labels=["stays", "goes"]
    )
    model = scoredata.load(path)
    np.testing.assert_allclose(model.predict(rows), [*pipeline.decision_function(rows[:1]), np.nan])
    assert model.labels == ["stays", "goes"]
    with pytest.raises(scoredata.Error, match="'debt' is missing"):
        scoredata.load(path, invalid="error").predict(rows)
    with pytest.raises(scoredata.Error, match="cannot hold the option 'steps'"):
        scoredata.export(pipeline, path, KNOWN, steps="model")


def test_an_encoders_rule_for_unseen_levels_holds(tmp_path):
    lower = FunctionTransformer(lambda X: X.plan.str.upper().to_frame())
    pipeline = make_pipeline(lower, OneHotEncoder(), LogisticRegression()).fit(KNOWN, CHURNED)
    with pytest.raises(scoredata.Error, match="'plan' has a level.*unseen="):
        check(pipeline, tmp_path).predict(NEW.assign(plan="gold"))


def test_a_float32_column_may_come_as_float64(tmp_path):
    model = check(pipeline := fitted(lambda X: X.rate == 0.3), tmp_path)
    rows = NEW.assign(rate=0.3)
    expected = pipeline.predict_proba(rows.astype({"rate": "float32"}))
    np.testing.assert_allclose(model.predict_proba(rows), expected)


def test_dummies_that_are_not_reindexed_take_no_new_level(tmp_path):
    dummies = FunctionTransformer(lambda X: pd.get_dummies(X[["age", "plan"]]))
    model = check(make_pipeline(dummies, LogisticRegression()).fit(KNOWN, CHURNED), tmp_path)
    with pytest.raises(scoredata.Error, match="'plan' has a level for which get_dummies"):
        model.predict(NEW.assign(plan="gold"))


def test_the_file_holds_no_code_and_no_row(tmp_path):
    rows = KNOWN.assign(note=[f"private {it}" for it in KNOWN.id], weight=KNOWN.lat * np.pi)
    forest = RandomForestClassifier(5, oob_score=True, random_state=0)
    step = FunctionTransformer(lambda X: X[["age"]].assign(size=X.note.str.len()))
    search = GridSearchCV(
        make_pipeline(step, forest), {"functiontransformer": [step]}, cv=list(KFold(2).split(rows))
    )
    search.fit(rows, CHURNED, randomforestclassifier__sample_weight=rows.weight)
    check(search, tmp_path, rows, rows)
    with zipfile.ZipFile(tmp_path / "model.scoredata") as archive:
        manifest, parts = (archive.read(it) for it in ("scoredata.json", "parts.pkl"))
    pickletools.dis(parts, listing := io.StringIO())
    assert "RandomForestClassifier" in listing.getvalue()
    for secret in (
        b"private",
        b"test_export",
        b"CodeType",
        b"oob_decision",
        rows.weight[:2].to_numpy().tobytes(),
    ):
        assert secret not in manifest + parts


def test_nothing_is_left_changed(tmp_path):
    class Keeping(own.Step):
        def transform(self, X):
            self.last_ = X
            X["age"] = X["plan"].apply(lambda it: int(len(it)))  # noqa: RUF046
            return X[["age"]]

    def state():
        modules = (
            pd,
            np,
            time,
            pd.Series,
            OneHotEncoder,
            LogisticRegression.__mro__[1],
            sys.modules[__name__],
        )
        return [dict(vars(it)) for it in modules], sys.getprofile(), sys.gettrace()

    pipeline, rows = (
        make_pipeline(Keeping(), LogisticRegression()).fit(KNOWN.copy(), CHURNED),
        KNOWN.copy(),
    )
    scoredata.export(pipeline, tmp_path / "a", rows)
    before, last = state(), pipeline[0].last_
    scoredata.export(pipeline, tmp_path / "b", rows)
    with pytest.raises(scoredata.Error):
        scoredata.export(fitted(swallowed), tmp_path / "c", rows)
    after = state()
    assert all(
        old.keys() == new.keys() and all(old[it] is new[it] for it in old)
        for old, new in zip(before[0], after[0])
    )
    assert before[1:] == after[1:] and pipeline[0].last_ is last and rows.equals(KNOWN)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_the_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = str(ROOT / "docs" / "export.md")
    results = doctest.testfile(page, module_relative=False, optionflags=doctest.ELLIPSIS)
    assert results.attempted and not results.failed
