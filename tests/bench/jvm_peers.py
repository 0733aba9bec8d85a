"""The scorers that run in a JVM, each in one of its own, through the class `Passes`."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

import builds
import numpy as np
import prebuilt
from case import FLOAT32, FLOAT64, OURS, Case, Peer
from timing import WARM_UP_ROWS, Array, Pass

# By default HotSpot leaves long methods to its interpreter, and stops once its code cache is full.
JVM_OPTIONS = [
    "-XX:-DontCompileHugeMethods",
    "-XX:ReservedCodeCacheSize=2g",
    "-XX:+UseSerialGC",
    "-Xms2g",
    "-Xmx6g",
]
WARM_UP_SECONDS = 45
SETTLED_SECONDS = 1.5
SETTLED_COMPILER_MS = 15
# The classes of the larger models are slower than their MOJOs, or too large for javac.
POJO_WORKLOADS = ["gbm_110x5"]


class Jvm:
    """A running `Passes` process."""

    def __init__(self, process: subprocess.Popen[str], scores: Path) -> None:
        self.process = process
        self.scores = scores
        self.compiler_ms = 0

    def run(self, count: int) -> tuple[float, Array]:
        """One timed pass."""
        print(count, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline() if self.process.stdout else ""
        if not answer:
            raise RuntimeError(f"the JVM ended with status {self.process.wait()}")
        nanoseconds, self.compiler_ms = map(int, answer.split())
        return nanoseconds / 1e9, np.fromfile(self.scores, ">f8")

    def warm_up(self, available: int) -> None:
        """Score until the JIT compiler has all but stopped."""
        count = min(WARM_UP_ROWS, available)
        self.run(count)
        deadline = time.monotonic() + WARM_UP_SECONDS
        while time.monotonic() < deadline:
            before, spent = self.compiler_ms, 0.0
            while spent < SETTLED_SECONDS:
                seconds, _ = self.run(count)
                spent += seconds
                if seconds < SETTLED_SECONDS / 4:
                    count = min(count * 2, available)
            if self.compiler_ms - before < SETTLED_COMPILER_MS:
                return


@contextmanager
def passes(
    case: Case, subject: str, model: str | Path, jars: Sequence[Path] = ()
) -> Iterator[Pass]:
    """Start one of the subjects of `Passes`, and warm it up."""
    class_path = os.pathsep.join(map(str, [*jars, *builds.bench_jars()]))
    scores = case.scratch / "jvm-scores"
    command = ["java", *JVM_OPTIONS, "-cp", class_path, "scoredata.bench.Passes", subject]
    command += [str(model), str(case.rows_file), str(scores)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        jvm = Jvm(process, scores)
        jvm.warm_up(case.row_count)
        yield jvm.run


def pojo(case: Case, subject: str = "pojo", *jars: Path) -> AbstractContextManager[Pass]:
    """H2O's generated class: its `score0`, or a subject that wraps it."""
    compiled = prebuilt.pojo_jar(case.workload, case.folder)
    return passes(case, subject, case.workload.name, [compiled, *jars])


def map_apis(case: Case) -> list[Peer]:
    """Our Java API and H2O's, each given a map for a row."""
    ours = partial(passes, case, "map", case.model, [builds.product_jar()])
    easy = "`EasyPredictModelWrapper`"
    return [
        Peer("java", OURS, "`Model.score`", FLOAT64, ours),
        Peer("java", "H2O POJO", easy, FLOAT64, partial(pojo, case, "easy-pojo")),
        Peer("java", "H2O MOJO", easy, FLOAT64, partial(passes, case, "easy-mojo", case.model)),
    ]


def peers(case: Case) -> list[Peer]:
    """Every JVM peer that reads this workload's model."""
    if case.workload.trainer == "h2o":
        mojo = partial(passes, case, "mojo", case.model)
        shap = partial(passes, case, "mojo-shap", case.model)
        generated = Peer("row", "H2O POJO", "`score0`", FLOAT64, partial(pojo, case))
        return [
            *([generated] if case.workload.name in POJO_WORKLOADS else []),
            Peer("row", "H2O MOJO", "`score0`", FLOAT64, mojo),
            Peer("shap", "H2O MOJO", "`calculateContributions`", FLOAT32, shap),
        ]
    if case.workload.trainer == "catboost":
        model = case.model.with_suffix(".cbm")
        row, batch = (partial(passes, case, f"catboost-{mode}", model) for mode in ("row", "batch"))
        return [
            Peer("row", "CatBoost, Java", "`predict` through JNI", FLOAT64, row),
            Peer("batch", "CatBoost, Java", "`predict` through JNI", FLOAT64, batch),
        ]
    return []
