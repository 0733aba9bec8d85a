"""What the last release stored opens whole, and the shell and Python examples of its pages run.

`tests/released/make` writes those files. The examples that start Hive run if SCOREDATA_LONG is set,
and need `mvn package`.
"""

import doctest
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import pytest
import scoredata
from cases import ROOT, Case
from pyarrow import csv, parquet

RELEASED = ROOT / "tests/released"
DEMO = ROOT / "hive-scripts/demo"
TRIPS = ROOT / "tests/samples/trips"
TOOL = ROOT / "target/debug/scoredata"
JAR = ROOT / "java-udf/target/scoredata.jar"
PAGES = {
    part.split("\n")[0]: re.findall(r"^```(\w+)\n(.*?)^```", part, re.DOTALL | re.MULTILINE)
    for part in ("\n" + (RELEASED / "examples.txt").read_text()).split("\n== ")[1:]
}
WAGES = np.loadtxt(DEMO / "expected.tsv", skiprows=1)
CHURN = Case("xgb_logistic")
IS_LONG = "SCOREDATA_LONG" in os.environ

# These install, build, test or measure the project. The last is a synopsis.
NOT_RUN = re.compile(r"(cargo|mvn|pip|rustup|python) |tests/|scoredata score MODEL")
STARTS_HIVE = re.compile(r"hive-scripts/(run-hql|summarize-batches|daily-batches)")


def blocks(page: str, language: str) -> list[str]:
    return [code for kind, code in PAGES[page] if kind == language]


def shell(code: str, folder: Path) -> str:
    """Runs the lines of a block that this run can afford, and returns what they print."""
    code = code.replace("\\\n", "").replace("/tmp/", f"{folder}/").replace("$CHECKOUT/", "")
    lines = [
        # The launcher finds the checkout by its own path.
        STARTS_HIVE.sub(rf"{ROOT}/\g<0>", line)
        for line in code.splitlines()
        if not NOT_RUN.match(line) and (IS_LONG or not STARTS_HIVE.search(line))
    ]
    settings = {
        "PATH": f"{TOOL.parent}{os.pathsep}{os.environ['PATH']}",
        "TMPDIR": str(folder),
        "SCOREDATA_NO_BUILD": "1",
        "JAVA_OPTS": f"-Dscoredata.cli={TOOL} {os.environ.get('JAVA_OPTS', '')}",
    }
    done = subprocess.run(
        ["bash", "-ec", "\n".join(lines)],
        cwd=folder,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{code}\n{done.stderr[-4000:]}"
    return done.stdout


@pytest.fixture
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A working folder that has a file for each name in the examples."""
    monkeypatch.chdir(tmp_path)
    for name in ["hive-scripts", "tests"]:
        Path(name).symlink_to(ROOT / name)
    for file in [DEMO / "wage.zip", DEMO / "adult_data_set/adult.csv.gz"]:
        shutil.copy(file, tmp_path)
    for name in ["churn.json", "old.json", "new.json"]:
        shutil.copy(CHURN.path, name)
    for name in ["today", "holdout", "last_quarter/all", "warehouse/customers/day=1/all"]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        parquet.write_table(CHURN.rows(), f"{name}.parquet")
    for name in ["today", "last_month/all", "events/20140101"]:
        Path(name).parent.mkdir(exist_ok=True)
        pd.read_csv("adult.csv.gz").to_csv(f"{name}.csv", index=False)
    with zipfile.ZipFile(Case("sparkml_gbt_one_hot").path) as archive:
        archive.extractall("churn")
    Path("sensors.tsv").write_text("".join(f"7\t{3 * n}\t{n}.0\n" for n in range(10)))
    Path("slope.R").write_text(blocks("docs/apply.md", "r")[0])
    if JAR.exists():
        Path("scoredata.jar").symlink_to(JAR)
    return tmp_path


def run_page(page: str, folder: Path) -> str:
    if not JAR.exists() and "scoredata sql " in str(PAGES[page]):
        pytest.skip("the JAR is not built")
    return "".join(shell(code, folder) for code in blocks(page, "sh"))


def test_the_readme(folder: Path) -> None:
    assert f"AGEP,SEX,score\n48,2,{WAGES[0]}\n" in run_page("README.md", folder)


def test_the_tools_page(folder: Path) -> None:
    run_page("docs/cli.md", folder)
    assert csv.read_csv("scored.csv")["score"].to_pylist() == WAGES.tolist()
    CHURN.check(parquet.read_table("scored.parquet")["score"].to_numpy(), "score")
    assert "'wage.zip?" in Path("score.hql").read_text()
    assert {"models/wage.zip", "models/churn.json"} <= set(zipfile.ZipFile("models.jar").namelist())


@pytest.mark.parametrize(
    ("page", "written"),
    [
        ("audit", ["audit.html", "baseline.json"]),
        ("compare", ["change.html", "quality.html"]),
        ("formats", ["churn.tgz"]),
        ("batches", ["summary.csv"]),
    ],
)
def test_a_page_writes_its_files(page: str, written: list[str], folder: Path) -> None:
    if page == "batches" and not IS_LONG:
        pytest.skip("it starts Hive")
    run_page(f"docs/{page}.md", folder)
    assert all(Path(name).stat().st_size for name in written)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_a_function_for_each_group(folder: Path) -> None:
    station, slope = run_page("docs/apply.md", folder).splitlines()[0].split("\t")
    assert station == "7" and float(slope) == pytest.approx(3)


def test_the_files_that_the_other_commands_name_exist() -> None:
    commands = "".join(code for page in PAGES for code in blocks(page, "sh"))
    paths = set(re.findall(r"(?:tests|rust-core|hive-scripts)/[\w./-]+", commands))
    assert len(paths) > 10 and not [path for path in paths if not (ROOT / path).exists()]


def test_the_tutorial(folder: Path) -> None:
    notebook: dict[str, Any] = {}
    printed = ""
    for language, code in PAGES["docs/tutorial.md"]:
        if language == "python" and (IS_LONG or "scored.tsv" not in code):
            exec(code, notebook)  # noqa: S102 - running the page is the test
        elif language == "sql":
            Path("score.hql").write_text(code)
        elif language == "sh":
            printed = shell(code, folder)
        elif language == "text":
            assert set(code.splitlines()) <= set(printed.splitlines())
    expected = notebook["pipeline"].predict_proba(notebook["today"])[:, 1]
    np.testing.assert_allclose(pd.read_csv("scores.csv").score, expected, 1e-12)

    # The page on pipelines leaves out the steps, so it gets the tutorial's.
    rows, steps = notebook["today"], notebook["pipeline"][0]
    code = blocks("docs/pipelines.md", "python")[0].replace("ColumnTransformer(...)", "steps")
    notebook |= {"steps": steps, "customers": rows[:200], "churned": rows.churned[:200]}
    exec(code, notebook)  # noqa: S102
    assert scoredata.verify(joblib.load("churn.pkl"), "churn.pkl", rows).rows == len(rows)


def test_the_python_page(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(DEMO)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    text = "\n".join(blocks("docs/python.md", "python"))
    page = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(page)
    assert results.attempted and not results.failed


def test_a_levels_file_is_written_as_it_was(folder: Path) -> None:
    case = Case("xgb17_categories")
    levels = case.facts["categories"].items()
    frame = pd.DataFrame({name: pd.Categorical([], known) for name, known in levels})
    exec(blocks("docs/formats.md", "python")[1], {"X": frame, "json": json})  # noqa: S102
    case.check(case.load(levels=folder / "levels.json").predict(case.rows()), "score")


@pytest.mark.parametrize("position", [0, 1])
def test_the_pyspark_page(position: int, folder: Path) -> None:
    pytest.importorskip("pyspark")
    if not JAR.exists():
        pytest.skip("the JAR is not built")
    Path("spark-defaults.conf").write_text(
        "spark.master local[1]\nspark.ui.enabled false\nspark.driver.host 127.0.0.1\n"
    )
    Path("example.py").write_text(blocks("docs/pyspark.md", "python")[position])
    settings = f"SPARK_CONF_DIR=. SPARK_LOCAL_IP=127.0.0.1 PYSPARK_PYTHON='{sys.executable}'"
    printed = shell(f"{settings} '{sys.executable}' example.py", folder)
    assert blocks("docs/pyspark.md", "text")[0] in printed


def test_pickled_models_keep_their_files_and_options() -> None:
    models = pickle.loads((RELEASED / "models.pickle").read_bytes())
    assert len(models) == 4
    for name, stored in models.items():
        case = Case(name)
        # This one was loaded with class_="no".
        is_mojo = name == "h2o_gbm_bernoulli_mojo"
        for model in [stored, pickle.loads(pickle.dumps(stored))]:
            case.check(model.predict(case.rows()), "p0" if is_mojo else "score")
            assert model.info == case.load().info
    case, classifier = Case("h2o_gbm_bernoulli_mojo"), models["h2o_gbm_bernoulli_mojo"]
    case.check(classifier.predict_proba(case.rows()), "p0", "p1")
    assert (classifier.explain(case.rows()) == case.load(class_="no").explain(case.rows())).all()


def test_a_stored_baseline_counts_as_the_rows_that_it_was_made_of(tmp_path: Path) -> None:
    def against(baseline: Path) -> dict[str, Any]:
        command = f"scoredata audit {TRIPS}/late.txt {TRIPS}/days.tsv.gz --json --baseline "
        report = json.loads(shell(command + str(baseline), tmp_path))
        fields = ["feature", "psi", "baseline_null_rate"]
        features = [[feature[it] for it in fields] for feature in report["features"]]
        return {"rows": report["baseline_rows"], "psi": report["score_psi"], "features": features}

    stored = json.loads((RELEASED / "baseline.json").read_text())
    found = against(RELEASED / "baseline.json")
    assert found == against(TRIPS / "baseline.tsv.gz")
    assert found["rows"] == stored["row_count"] and found["psi"] > 0
    assert [it[2] for it in found["features"]] == [it["null_rate"] for it in stored["features"]]
    assert all(it[1] > 0 for it in found["features"])
