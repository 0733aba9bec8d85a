"""Whole Spark jobs on Parquet, on one core: ours, one that scores nothing, and a pandas UDF."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import builds
import files
import numpy as np
import pandas as pd
from case import OURS, Case
from hive import SUM_TOLERANCE
from tables import FEATURES
from timing import Array, Result

SCAN = "A job that scores nothing"
PANDAS = "A pandas UDF with LightGBM inside"
ROUNDS = 4
# A wide table has at most this many times the values of a narrow one, and so fewer rows.
MOST_WIDTHS = 5
# The peer would take many minutes over the whole table.
PANDAS_SHARE = 10


def cpu_seconds(process: int) -> float:
    """What a process and all below it have used: the JVM with its compiler, and Python's workers."""
    try:
        ticks = Path(f"/proc/{process}/stat").read_text().rsplit(")")[-1].split()[11:15]
        lists = [it.read_text() for it in Path(f"/proc/{process}/task").glob("*/children")]
    except (FileNotFoundError, ProcessLookupError):
        return cpu_seconds(process) if Path(f"/proc/{process}").exists() else 0
    below = sum(cpu_seconds(int(child)) for it in lists for child in it.split())
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + below


@contextmanager
def session(case: Case) -> Iterator[Any]:
    """A session without Hive support, whose JVM and workers share one core."""
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": "local[1]",
        "spark.jars": builds.product_jar(),
        "spark.sql.extensions": "scoredata.spark.Extensions",
        "spark.driver.memory": "4g",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        with chdir(case.scratch), SparkSession.builder.config(map=settings).getOrCreate() as spark:
            yield spark
    finally:
        os.sched_setaffinity(0, cores)


def with_lightgbm(spark: Any, case: Case) -> Any:
    """The usual way to score in PySpark."""
    from lightgbm import Booster
    from pyspark.sql import functions

    shared = spark.sparkContext.broadcast(Booster(model_file=case.model))

    @functions.pandas_udf("double")
    def score(batches: Iterator[pd.DataFrame]) -> Iterator[pd.Series]:
        return (pd.Series(shared.value.predict(it.to_numpy(), num_threads=1)) for it in batches)

    return functions.sum(score(functions.struct(*case.features)))


def jobs(case: Case, rows: int, expected: Array) -> Iterator[Result]:
    """Take turns, and keep each job's least CPU time. Of two ways to score nothing, the faster counts."""
    cells = rows * min(len(case.features), MOST_WIDTHS * len(FEATURES))
    copies = -(-cells // len(case.features) // case.row_count)
    few = max(1, copies // PANDAS_SHARE)
    model = "?".join(filter(None, [str(case.model), urlencode(case.options)]))
    with session(case) as spark:
        table = spark.read.parquet(str(files.stored(case, copies, "parquet")))
        counts = [f"count({column})" for column in case.features]
        turns: list[tuple[str, int, Callable[[], Any]]] = [
            (OURS, copies, lambda: table.selectExpr(f"sum(scoredata('{model}', *))").collect()),
            (SCAN, copies, lambda: table.selectExpr(counts).collect()),
            (SCAN, copies, lambda: table.write.format("noop").mode("append").save()),
        ] * ROUNDS
        if case.workload.trainer == "lightgbm":
            part = spark.read.parquet(str(files.stored(case, few, "parquet")))
            peer = with_lightgbm(spark, case)
            turns += [(PANDAS, few, lambda: part.select(peer).collect())] * 2
        best: dict[str, Result] = {}
        for name, times, job in turns:
            start, answer = cpu_seconds(os.getpid()), job()
            seconds, count = cpu_seconds(os.getpid()) - start, times * case.row_count
            note = f"Spark {spark.version}"
            result = Result(case.workload.name, "spark", name, note, seconds / count * 1e9, count)
            if name != SCAN:
                error = abs(answer[0][0] / times - expected.sum()) / np.abs(expected).sum()
                result = replace(result, difference=error, agrees=bool(error <= SUM_TOLERANCE))
            best[name] = min(best.get(name, result), result, key=lambda it: (it.agrees, it.ns))
    yield from best.values()
