"""`evaluate` and `compare` give scikit-learn's measures, and all three give the tool's report."""

import doctest
import hashlib
import json
import pickle
import re
import subprocess
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scoredata
from cases import ROOT, TOOL, Case
from sklearn import metrics
from sklearn.linear_model import RidgeClassifier

TRIPS = ROOT / "tests/samples/trips"
MANUAL = ROOT / "docs/compare.md"
OLD, NEW = TRIPS / "late.txt", TRIPS / "late_new.txt"
DAYS = pd.read_csv(TRIPS / "days.tsv.gz", sep="\t", na_values=r"\N")
FEATURES = ["distance", "load", "heat", "rain", "wind", "carrier", "origin"]
EXPECTED = json.loads((TRIPS / "measures.json").read_text())


def assert_covers(found: Any, wanted: Any) -> None:
    if isinstance(wanted, dict):
        for key, part in wanted.items():
            assert_covers(found[key], part)
    elif isinstance(wanted, list):
        for own, part in zip(found, wanted, strict=True):
            assert_covers(own, part)
    else:
        assert found == pytest.approx(wanted, abs=1e-9)


def tool(line: str) -> Any:
    return json.loads(subprocess.check_output([TOOL, *line.split(), "--json"], cwd=TRIPS))


@pytest.mark.parametrize("rows", [DAYS, DAYS.astype({"origin": "category"}), pl.from_pandas(DAYS)])
def test_an_evaluation_by_group(rows: Any) -> None:
    report = scoredata.evaluate(OLD, rows, "late", by="origin", weight="load", threshold=0.3)
    wanted = EXPECTED["by_origin"]
    groups = [{"group": it["group"]} | it["old"] for it in wanted["groups"]]
    assert_covers(report, wanted["old"] | {"groups": groups})
    assert report["model"] == hashlib.sha256(OLD.read_bytes()).hexdigest()


def test_labels_and_groups_may_come_as_values() -> None:
    model = scoredata.load(OLD, threshold=0.9)
    by = DAYS.wind.where(DAYS.wind.isna(), 3)
    for rows in DAYS[FEATURES], DAYS[FEATURES].to_numpy():
        report = scoredata.evaluate(model, rows, DAYS.late == 1, by=by, threshold=0.3)
        assert [it["group"] for it in report["groups"]] == ["3", None]
        assert_covers(report["groups"][1], EXPECTED["calm"])
    assert model.info["threshold"] == 0.9


def test_columns_by_position_leave_out_the_label() -> None:
    rows = DAYS[["late", *FEATURES]].rename(columns={"heat": "warmth"})
    report = scoredata.evaluate(OLD, rows, "late", by="origin", bind="position", threshold=0.3)
    assert_covers(report, EXPECTED["plain"]["old"])


def test_a_class_against_the_rest() -> None:
    booster = lightgbm.Booster(model_file=TRIPS / "grade.txt")
    shares = booster.predict(DAYS[FEATURES].astype({"carrier": "category", "origin": "category"}))
    truth, chosen = DAYS.grade == 1, np.asarray(shares).argmax(axis=1) == 1
    wanted = {
        "auc": metrics.roc_auc_score(truth, np.asarray(shares)[:, 1]),
        "precision": metrics.precision_score(truth, chosen),
        "recall": metrics.recall_score(truth, chosen),
    }
    assert_covers(scoredata.evaluate(TRIPS / "grade.txt", DAYS, "grade", class_=1), wanted)


def test_a_comparison_with_a_label() -> None:
    old, new = scoredata.load(OLD, threshold=0.3), scoredata.load(NEW, threshold=0.6)
    report = scoredata.compare(old, new, DAYS, "late", by="origin", weight="load", top=0)
    assert_covers(report["measures"], EXPECTED["by_origin"])
    assert report["labels_changed"] == EXPECTED["labels_changed"]


def test_the_reports_are_the_tools() -> None:
    early = pd.read_csv(TRIPS / "baseline.tsv.gz", sep="\t", na_values=r"\N")
    assert scoredata.audit(OLD, early) == tool("audit late.txt baseline.tsv.gz")
    assert scoredata.compare(OLD, NEW) == tool("compare late.txt late_new.txt")
    found = scoredata.evaluate(OLD, early, "late")
    assert_covers(found, tool("evaluate late.txt baseline.tsv.gz --label late"))
    wanted = tool("compare late.txt late_new.txt baseline.tsv.gz --label late")
    # The tool shows a number as the file spells it.
    wanted["movers"] = [{"row": it["row"], "reasons": it["reasons"]} for it in wanted["movers"]]
    assert_covers(scoredata.compare(OLD, NEW, early, "late"), wanted)


def test_a_limit_that_is_not_kept_raises_with_the_report() -> None:
    auc = EXPECTED["plain"]["old"]["auc"]
    scoredata.evaluate(OLD, DAYS, "late", limits={"auc": auc - 1e-8, "skipped_rows": "1%"})
    with pytest.raises(scoredata.Breach, match="auc is .* past the limit") as caught:
        scoredata.evaluate(OLD, DAYS, "late", limits={"auc": auc + 1e-8})
    assert pickle.loads(pickle.dumps(caught.value)).report["auc"] == pytest.approx(auc)
    with pytest.raises(scoredata.Breach, match="labels_changed is"):
        scoredata.compare(OLD, NEW, DAYS, limits={"labels_changed": "1%"}, top=0)
    with pytest.raises(scoredata.Breach, match="0 of 0 rows"):
        scoredata.evaluate(OLD, DAYS[:0], "late", limits={"skipped_rows": 0})


def test_an_audit_passes_options_on_and_gates(tmp_path: Path) -> None:
    broken = DAYS.assign(origin=DAYS.origin.str.lower())
    assert scoredata.audit(OLD, broken)["failing_rows"] == len(DAYS)
    assert scoredata.audit(OLD, broken, match="loose")["scored_rows"] == len(DAYS)
    with pytest.raises(scoredata.Breach, match="origin") as caught:
        scoredata.audit(OLD, broken, fail_on="fault", save=tmp_path / "audit.json")
    assert json.loads((tmp_path / "audit.json").read_text()) == caught.value.report
    (copy := tmp_path / "late.txt").write_bytes(OLD.read_bytes())
    with pytest.raises(scoredata.Error, match="would replace"):
        scoredata.audit(copy, DAYS, save=copy)


def test_a_saved_audit_is_a_baseline(tmp_path: Path) -> None:
    scoredata.audit(OLD, DAYS, save=tmp_path / "days.json")
    report = tool(f"audit late.txt baseline.tsv.gz --baseline {tmp_path / 'days.json'}")
    assert report["baseline_rows"] == len(DAYS)


def test_an_audit_takes_a_baseline_and_rules_as_files_or_dicts(tmp_path: Path) -> None:
    model, rows = scoredata.load(OLD), DAYS[:1500]
    earlier = scoredata.audit(model, rows, save=tmp_path / "days.json")
    frozen = rows.assign(distance=700.0)
    for baseline in earlier, tmp_path / "days.json":
        report = scoredata.audit(model, rows, baseline=baseline, fail_on="fault")
        assert report["baseline_rows"] == len(rows)
        with pytest.raises(scoredata.Breach, match="distance"):
            scoredata.audit(model, frozen, baseline=baseline, fail_on="fault")
    scoredata.audit(model, frozen, baseline=earlier, rules={"distance": "exempt"}, fail_on="fault")
    with pytest.raises(scoredata.Error, match="another model"):
        scoredata.audit(NEW, rows[:0], baseline=earlier)


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        ("no column is named 'y'", {"label": "y"}),
        ("one of the model's own inputs", {"label": "heat"}),
        ("needs a label", {"label": None}),
        ("9000 rows, but <label> has 2 values", {"label": [0, 1]}),
        ("row 8999: the label '2' is none", {"label": [0] * 8999 + [2]}),
        ("must hold plain values", {"label": "late", "by": [[1]] * 9000}),
        ("more than 500", {"label": "late", "by": np.arange(9000)}),
        ("row 0: the weight -1 is negative", {"label": "late", "weight": -np.ones(9000)}),
        ("the figures are auc", {"label": "late", "limits": {"gini": 0.5}}),
        ("the option labels takes no dict", {"label": "late", "labels": {"a": 1}}),
        ("unknown option 'treshold'", {"label": "late", "treshold": 0.3}),
    ],
)
def test_mistakes_are_named(words: str, arguments: dict[str, Any]) -> None:
    with pytest.raises(scoredata.Error, match=words):
        scoredata.evaluate(OLD, DAYS, **arguments)


def test_levels_that_came_as_a_dict_stay_under_further_options() -> None:
    case = Case("xgb17_categories")
    levels = json.loads((ROOT / "tests/released/levels.json").read_text())
    path = ROOT / "tests/fixtures/xgb17_categories/model.json"
    model = pickle.loads(pickle.dumps(scoredata.load(path, levels=levels, unseen="missing")))
    report = scoredata.evaluate(model, case.rows(), case.table("expected.tsv")["score"], top=1)
    assert report["rows"] == len(case.rows()) and report["rmse"] < 1e-5


def test_a_model_without_probabilities_is_ranked_by_its_decision_function(tmp_path: Path) -> None:
    rows = DAYS[["distance", "load", "heat"]].fillna(0)
    model = RidgeClassifier().fit(rows, DAYS.late)
    (path := tmp_path / "ridge.pkl").write_bytes(pickle.dumps(model))
    report = scoredata.evaluate(path, rows, DAYS.late)
    expected = metrics.roc_auc_score(DAYS.late, model.decision_function(rows))
    assert report["auc"] == pytest.approx(expected) and report["log_loss"] is None
    assert report["accuracy"] == pytest.approx(model.score(rows, DAYS.late))


def test_bands_and_months_are_groups_under_their_printed_names() -> None:
    months = pd.to_datetime(DAYS.day, unit="D").dt.to_period("M")
    for groups in [pd.cut(DAYS.distance, [0, 500, 1000]), months]:
        expected = {str(name): count for name, count in groups.value_counts().items()}
        for by, rows in [(groups, DAYS), ("band", DAYS.assign(band=groups))]:
            found = scoredata.evaluate(OLD, rows, "late", by=by)["groups"]
            assert {it["group"]: it["rows"] for it in found if it["group"]} == expected


def test_the_manual(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(TRIPS)
    results = doctest.testfile(str(MANUAL), module_relative=False, optionflags=doctest.ELLIPSIS)
    assert results.attempted and not results.failed


def test_the_manuals_commands() -> None:
    blocks = re.findall(r"```console\n\$ scoredata (.*?)\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    assert len(blocks) == 6
    for line, shown in blocks:
        ran = subprocess.run([TOOL, *line.split()], cwd=TRIPS, capture_output=True, check=False)
        printed = (ran.stdout + ran.stderr).decode()
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
        assert ran.returncode == ("past the limit" in shown)
