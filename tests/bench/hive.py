"""scoredata's function beside a template-style one: `evaluate` alone, and whole queries."""

import os
import subprocess
import time
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from urllib.parse import urlencode

import builds
import files
import jvm_peers
import numpy as np
import prebuilt
from case import FLOAT64, OURS, Case, Peer
from tables import FEATURES
from timing import Array, Pass, Result

TEMPLATE = "Template-style POJO UDF"
XGBOOST4J = "XGBoost4J in a UDF"
BY_ROW = "scoredata, row by row"
PREDICT = "scoredata_predict"
SCAN = "A query that scores nothing"
CLASSES = {
    XGBOOST4J: "scoredata.bench.XgboostUDF",
    TEMPLATE: "scoredata.bench.PojoUDF",
    OURS: "scoredata.hive.ScoreDataUDF",
    PREDICT: "scoredata.hive.PredictUDF",
}
HOOK = "SET hive.semantic.analyzer.hook="
# XGBoost4J would take many minutes over the whole table.
XGBOOST4J_ROWS = 10_000
ROUNDS = 3
# Hive adds millions of scores in another order than NumPy does.
SUM_TOLERANCE = 1e-9


def our_function(case: Case) -> AbstractContextManager[Pass]:
    """The product's class, which finds the model in a JAR on the class path."""
    models = case.scratch / "models.jar"
    with zipfile.ZipFile(models, "w") as jar:
        jar.write(case.model, f"models/{case.model.name}")
    jars = [builds.product_jar(), models, *builds.hive_jars()]
    return jvm_peers.passes(case, CLASSES[OURS], case.model.name, jars)


def functions(case: Case) -> list[Peer]:
    """Both functions, called as Hive calls them."""
    template = partial(jvm_peers.pojo, case, CLASSES[TEMPLATE], *builds.hive_jars())
    return [
        Peer("evaluate", OURS, "`evaluate`", FLOAT64, partial(our_function, case)),
        Peer("evaluate", TEMPLATE, "`evaluate`", FLOAT64, template),
    ]


def script(case: Case, copies: int, turns: list[tuple[str, str]]) -> str:
    """Declare the functions and tables, and run each turn's query on its table."""
    columns = ", ".join(
        f"{c} {'STRING' if files.is_text(case, c) else 'DOUBLE'}" for c in case.features
    )
    wanted = ("scoredata", "h2o", "xgboost4j", "kryo")
    jars = [builds.product_jar(), *(j for j in builds.bench_jars() if j.name.startswith(wanted))]
    if case.workload.trainer == "h2o":
        jars.append(prebuilt.pojo_jar(case.workload, case.folder))
    statements = [f"ADD JAR {jar}" for jar in jars] + [f"ADD FILE {case.model}"]
    functions = {name: f"f{position}" for position, name in enumerate(CLASSES)}
    statements += [f"CREATE TEMPORARY FUNCTION {functions[n]} AS '{c}'" for n, c in CLASSES.items()]
    few = replace(case, most_rows=XGBOOST4J_ROWS)
    for table, file in [
        ("few", files.stored(few, 1, "orc")),
        ("many", files.stored(case, copies, "orc")),
    ]:
        statements.append(
            f"CREATE EXTERNAL TABLE {table} ({columns}) STORED AS ORC LOCATION '{file.parent}'"
        )
    listed = ", ".join(case.features)
    ours = "?".join(filter(None, [case.model.name, urlencode(case.options)]))
    counts = ", ".join(f"count({column})" for column in case.features)
    selected = {
        TEMPLATE: f"sum({functions[TEMPLATE]}('{case.workload.name}', {listed}))",
        XGBOOST4J: f"sum({functions[XGBOOST4J]}('{case.model}', {listed}))",
        OURS: f"sum({functions[OURS]}('{ours}', {listed}))",
        PREDICT: f"sum({functions[PREDICT]}('{ours}', {listed}).score)",
        # The sum keeps Hive from answering out of its statistics.
        SCAN: f"sum({case.features[-1]}), {counts}",
    }
    for name, table in turns:
        statements.append(HOOK + ("scoredata.hive.BindByName" if name in (OURS, PREDICT) else ""))
        statements.append(f"SET scoredata.batches={'false' if name == BY_ROW else 'true'}")
        statements.append(f"SELECT {selected[OURS if name == BY_ROW else name]} FROM {table}")
    return "".join(f"{statement};\n" for statement in statements)


def queries(case: Case, rows: int, expected: Array) -> Iterator[Result]:
    """Time each query by the clock, from the answer before it to its own."""
    copies = -(-rows * len(FEATURES) // len(case.features) // case.row_count)
    turns = [(SCAN, "few"), (OURS, "few"), (PREDICT, "few")]
    turns += [(OURS, "many"), (PREDICT, "many"), (SCAN, "many")] * ROUNDS
    if case.workload.trainer == "h2o":
        turns += [(name, table) for name in (TEMPLATE, BY_ROW) for table in ("few", "many")]
    else:
        turns += [(SCAN, "few"), (XGBOOST4J, "few"), (XGBOOST4J, "few")]
    path = case.scratch / "queries.hql"
    path.write_text(script(case, copies, turns))
    command = [builds.ROOT / "hive-scripts" / "run-hql", path]
    environment = os.environ | {"SCOREDATA_NO_BUILD": "1"}
    with subprocess.Popen(
        command, cwd=case.scratch, env=environment, stdout=subprocess.PIPE
    ) as hive:
        answers = [(time.perf_counter(), float(line.split()[0])) for line in hive.stdout or []]
    if hive.returncode:
        raise subprocess.CalledProcessError(hive.returncode, command)
    runs: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for turn, ((start, _), (end, answer)) in zip(turns[1:], pairwise(answers), strict=True):
        runs.setdefault(turn, []).append((end - start, answer))
    for (name, table), timed in runs.items():
        seconds, scores = min(timed)[0], np.tile(expected.ravel(), copies)
        if name == XGBOOST4J:
            # Over so few rows, Hive's fixed cost would count against the peer.
            seconds, scores = seconds - min(runs[SCAN, table])[0], expected[:XGBOOST4J_ROWS]
        elif table == "few":
            continue
        line = (case.workload.name, "query", name, "`SELECT sum(...)`")
        result = Result(*line, seconds / len(scores) * 1e9, len(scores))
        difference = max(abs(answer - scores.sum()) for _, answer in timed) / abs(scores).sum()
        checked = replace(result, difference=difference, agrees=bool(difference <= SUM_TOLERANCE))
        yield result if name == SCAN else checked
