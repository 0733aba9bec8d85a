"""Every model gives its trainer's numbers, from every container."""

import decimal
import pickle
import re
import shutil
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scoredata
from cases import CASES, ROOT, Case

MIXED = Case("h2o_gbm_bernoulli_mojo")
NUMERIC = Case("xgb_squarederror")


@pytest.mark.parametrize("case", CASES, ids=repr)
def test_a_fixture_gives_its_trainers_answers(case: Case) -> None:
    if case.facts["expect"] == "refuse":
        with pytest.raises(
            scoredata.Error, match=re.escape(case.facts.get("message", "not supported"))
        ):
            case.load()
        return
    model, rows, expected = case.load(), case.rows(), case.table("expected.tsv", as_text=True)
    case.check(model.predict(rows), "score")
    if "label" in expected.column_names:
        assert model.predict_label(rows).tolist() == expected["label"].to_pylist()
        case.check(model.predict_proba(rows), *(f"p{at}" for at in range(len(model.labels))))


def test_the_bits_are_those_that_hive_prints_in_the_manual() -> None:
    model = scoredata.load(ROOT / "hive-scripts/demo/wage.zip")
    rows = pd.read_csv(ROOT / "hive-scripts/demo/adult_data_set/adult.csv.gz", nrows=2)
    shown = "\n".join(map(repr, model.predict(rows).tolist()))
    assert f"```text\n{shown}\n```" in (ROOT / "docs/sql.md").read_text()


def test_several_outputs_are_columns() -> None:
    case = Case("xgb_targets")
    case.check(case.load(target=None).predict(case.rows()), "score_0", "score_1", "score_2")


def test_contributions_are_the_trainers() -> None:
    case = Case("xgb_categories")
    model, rows = case.load(), case.rows()[: len(case.table("contributions.tsv"))]
    case.check(model.explain(rows), *model.features, "bias", file="contributions.tsv")


def as_categories(table: pa.Table) -> pd.DataFrame:
    frame = table.to_pandas()
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


CONTAINERS: dict[str, Callable[[pa.Table], Any]] = {
    "pandas": lambda it: it.to_pandas(),
    "pandas objects": lambda it: it.to_pandas().astype(object),
    "pandas nullable": lambda it: it.to_pandas().convert_dtypes(),
    "pandas Arrow": lambda it: it.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas categories": as_categories,
    "pandas reordered": lambda it: it.to_pandas().iloc[:, ::-1].assign(spare=object()),
    "Polars": pl.from_arrow,
    "Polars categories": lambda it: pl.DataFrame(it).cast({pl.String: pl.Categorical}),
    "Polars stream": lambda it: pa.RecordBatchReader.from_stream(pl.DataFrame(it)),
    "Arrow batch": lambda it: it.to_batches()[0],
    "Arrow slices": lambda it: pa.concat_tables([it[:3], it[3:3], it[3:]]),
    "dict": lambda it: it.to_pydict(),
    "dict of dicts": lambda it: it.to_pandas().to_dict(),
    "dict of Series": lambda it: {**it.to_pandas().to_dict("series"), "spare": pd.Series([1])},
    "named tuples": lambda it: list(it.to_pandas().itertuples(index=False)),
    "records": lambda it: it.to_pandas().to_records(index=False),
    "objects": lambda it: it.to_pandas().to_numpy(),
    "lists": lambda it: [list(row.values()) for row in it.to_pylist()],
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_container_gives_the_trainers_answers(container: str) -> None:
    model = MIXED.load()
    rows = CONTAINERS[container](MIXED.rows().select(model.features))
    MIXED.check(model.predict(rows), "score")


def test_a_matrix_may_have_any_layout() -> None:
    model, matrix = NUMERIC.load(), NUMERIC.rows().to_pandas().to_numpy()
    gaps = np.isnan(matrix)
    assert gaps.any()
    masked = np.ma.array(np.where(gaps, 1e9, matrix), mask=gaps)
    narrow = matrix.astype(np.float32)
    for rows in [np.ascontiguousarray(matrix), np.asfortranarray(matrix), narrow, masked]:
        NUMERIC.check(model.predict(rows), "score")
    NUMERIC.check(model.predict(matrix[::-1])[::-1], "score")


def test_many_rows_and_none() -> None:
    model, rows = MIXED.load(), MIXED.rows()
    copies = 40_000 // len(rows)
    scores = model.predict(pa.concat_tables([rows] * copies).combine_chunks())
    MIXED.check(scores[-len(rows) :], "score")
    assert len(scores) == copies * len(rows)
    for none in [rows[:0], rows.to_pandas().head(0), rows[:0].to_pydict()]:
        assert model.predict(none).shape == model.predict_label(none).shape == (0,)
        assert model.predict_proba(none).shape == (0, 2)
        assert model.explain(none).shape == (0, len(model.features) + 1)


def test_rarer_types_mean_what_they_do_in_sql() -> None:
    model = MIXED.load()
    row = MIXED.rows()[:1].to_pydict()

    def inputs(value: Any) -> list[float]:
        return list(model.explain(row | {"spend": value})[0])

    assert inputs([decimal.Decimal("5.65")]) == inputs(["5.65"]) == inputs([5.65]) != inputs([900])
    assert inputs(np.array([900], np.uint64)) == inputs([900])
    assert inputs([None]) == inputs([pd.NA]) == inputs([np.nan])


def test_a_zoned_time_is_its_clock_reading() -> None:
    case, readings = Case("xgb_categories"), ["2024-03-01 09:00:00", "2024-03-01 00:00:00"]
    model = case.load(levels={"plan": [*readings, "pro"]})
    rows = case.rows().to_pandas()
    local, utc = (model.predict(rows.assign(plan=it)).tolist() for it in readings)
    zoned = rows.assign(plan=pd.Timestamp(readings[0], tz="Asia/Tokyo"))
    assert model.predict(zoned).tolist() == local != utc


def test_a_null_result_is_nan() -> None:
    model, rows = MIXED.load(unseen="null"), MIXED.rows()[:1].to_pandas().assign(plan="gold")
    for method in [model.predict, model.predict_proba, model.explain]:
        assert np.isnan(method(rows)).all()
    assert model.predict_label(rows).tolist() == [None]


def test_a_pickled_model_needs_no_file(tmp_path: Path) -> None:
    path = Path(shutil.copy(MIXED.path, tmp_path))
    pickled = pickle.dumps(scoredata.load(path, unseen="missing"))
    path.unlink()
    MIXED.check(pickle.loads(pickled).predict(MIXED.rows()), "score")


def test_a_replaced_file_is_read_anew(tmp_path: Path) -> None:
    for case in [NUMERIC, Case("xgb_poisson")]:
        path = shutil.copy(case.path, tmp_path / "model.json")
        case.check(scoredata.load(path).predict(case.rows()), "score")


def test_threads_share_a_model() -> None:
    model, rows = MIXED.load(), MIXED.rows()
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(model.predict, [rows] * 16):
            MIXED.check(scores, "score")


def test_other_threads_run_while_a_batch_is_scored() -> None:
    """With no switches forced, the other thread can see the flag only if the lock was let go."""
    model, state, seen = MIXED.load(), ["idle"], threading.Event()
    batch = model._bind(pa.concat_tables([MIXED.rows()] * 50).combine_chunks()).to_batches()[0]

    def watch() -> None:
        while state[0] != "done" and not seen.wait(0.0001):
            if state[0] == "scoring":
                seen.set()

    watcher, interval = threading.Thread(target=watch), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        watcher.start()
        state[0] = "scoring"
        for _ in range(1000):
            if not seen.is_set():
                model._scorer.run(batch, 0, False, True)
    finally:
        state[0] = "done"
        sys.setswitchinterval(interval)
    watcher.join()
    assert seen.is_set()


def test_a_frames_types_decide_where_the_file_leaves_them_open() -> None:
    case = Case("sk110_int8_logarithm_linear")
    rows = case.rows()
    narrow = rows.cast(pa.schema([(name, pa.int8()) for name in rows.column_names]))
    case.check(case.load().predict(narrow), "score")
    assert not np.allclose(case.load().predict(rows), case.load().predict(narrow), rtol=1e-5)
