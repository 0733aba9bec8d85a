"""The parts of the benchmark: what each measures on a workload."""

import argparse
import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import builds
import files
import hive
import jvm_peers
import native_peers
import numpy as np
import spark
import workloads
from case import ON_AVX2, OURS, Case, Peer
from prebuilt import UnavailableError
from record import Record, hardware
from timing import Array, Result, best_pass, largest_difference
from workloads import TENFOLD, WORKLOADS

EXPLAINED_ROWS = 5_000
REFERENCE_ROWS = 5_000
BATCH_SIZES = [16, 32, 64, 128, 512]
BATCH_SIZE_ROWS = 4096


class Run:
    """One part of the benchmark on one workload."""

    def __init__(self, part: str, case: Case, arguments: argparse.Namespace) -> None:
        self.case, self.arguments = case, arguments
        self.record = Record(part, case.workload.name, hardware())

    def kernel(self, case: Case, name: str = "", **flags: object) -> Array:
        """Run the library's own benchmark, keep its figures and return each row's scores."""
        scores = case.scratch / "our-scores"
        forced = {"engine": self.arguments.engine, "instructions": self.arguments.instructions}
        command = [builds.kernel_bench(), case.model, case.rows_file, "--scores", scores]
        for flag, value in (forced | {"seconds": case.seconds} | case.options | flags).items():
            command += [f"--{flag}", value] if value else []
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if done.returncode:
            refused = f"the engine {flags.get('engine')} needs" in done.stderr
            raise (UnavailableError if refused else RuntimeError)(done.stderr)
        figures = self.record.kernels[name or case.workload.name] = json.loads(done.stdout)
        return np.loadtxt(scores).reshape(figures["rows"], -1)

    def ours(self, case: Case, level: str, key: str, name: str = "") -> Result:
        """One of the kernel's figures."""
        kernel = self.record.kernels[name or case.workload.name]
        engine = (
            "sliced" if level != "row" and "sliced for" in kernel["reason"] else kernel["engine"]
        )
        note = "`explain`" if level == "shap" else f"`{engine}`, {kernel['instructions']}"
        return Result(case.workload.name, level, name or OURS, note, kernel[key], kernel["rows"])

    def scorers(self) -> Iterator[Result]:
        """One row a call and batches, beside every peer."""
        case, expected = self.case, self.kernel(self.case)
        yield self.ours(case, "row", "row_ns")
        yield self.ours(case, "batch", "batch_ns")
        yield self.ours(case, "columns", "columns_ns")
        if self.record.kernels[case.workload.name]["instructions"] == "avx512":
            self.kernel(case, ON_AVX2, only="batch", instructions="avx2")
            yield self.ours(case, "batch", "batch_ns", ON_AVX2)
        yield from time_peers(case, peers(case, "row", "batch"), expected)

    def evaluate(self) -> Iterator[Result]:
        """The two Hive functions, outside Hive."""
        expected = self.kernel(self.case, only="batch", seconds=0.01)
        yield from time_peers(self.case, hive.functions(self.case), expected)

    def query(self) -> Iterator[Result]:
        """The two Hive functions, in whole queries."""
        expected = self.kernel(self.case, only="batch", seconds=0.01)
        yield from hive.queries(self.case, self.arguments.query_rows, expected)

    def java(self) -> Iterator[Result]:
        """One row through the Java API, and through H2O's."""
        expected = self.kernel(self.case, only="batch", seconds=0.01)
        yield from time_peers(self.case, jvm_peers.map_apis(self.case), expected)

    def spark(self) -> Iterator[Result]:
        """Spark's own functions, in whole jobs."""
        expected = self.kernel(self.case, only="batch", seconds=0.01)
        yield from spark.jobs(self.case, self.arguments.job_rows, expected)

    def parquet(self) -> Iterator[Result]:
        """The tool and a script, from file to file."""
        yield from files.score_parquet(
            self.case, self.kernel(self.case, only="batch", seconds=0.01)
        )

    def sizes(self) -> Iterator[Result]:
        """Ever larger batches, sliced and not."""
        case, brief = self.case, {"rows": BATCH_SIZE_ROWS, "seconds": self.case.seconds / 5}
        self.kernel(case, only="row", **brief)
        for engine in ("sliced", self.record.kernels[case.workload.name]["engine"]):
            for size in BATCH_SIZES:
                self.kernel(
                    case,
                    name := f"{engine}, {size}",
                    only="batch",
                    engine=engine,
                    block=size,
                    **brief,
                )
                yield self.ours(case, "batch", "batch_ns", name)

    def shap(self) -> Iterator[Result]:
        """Exact contributions."""
        expected = self.kernel(self.case, only="explain", rows=EXPLAINED_ROWS)
        yield self.ours(self.case, "shap", "explain_ns")
        yield from time_peers(self.case, peers(self.case, "shap"), expected)

    def tenfold(self) -> Iterator[Result]:
        """The usual model and one with ten times its trees or features, which the trainer checks."""
        large = replace(self.case, workload=TENFOLD[self.case.workload.name])
        workloads.build(large.folder, [large.workload])
        for case in (self.case, large):
            expected = self.kernel(case)
            yield self.ours(case, "row", "row_ns")
            yield self.ours(case, "batch", "batch_ns")
        trainer = [p for p in peers(large, "batch") if p.name == "XGBoost"]
        yield from time_peers(large, trainer, expected)

    def engines(self) -> Iterator[Result]:
        """Each engine and each narrower instruction set, which must give the same bits."""
        case, expected = self.case, self.kernel(self.case, only="row")
        yield self.ours(case, "row", "row_ns")
        chosen = self.record.kernels[case.workload.name]
        sets = chosen["instruction_sets"]
        settings = [
            ("engine", name) for name in chosen["engines"] if name not in ("auto", "sliced")
        ]
        settings += [("instructions", name) for name in sets[: sets.index(chosen["instructions"])]]
        for flag, name in settings:
            rows = REFERENCE_ROWS if name == "reference" else None
            try:
                scores = self.kernel(case, name, only="row", rows=rows, **{flag: name})
            except UnavailableError:
                yield Result(case.workload.name, "row", name, "does not suit the model")
                continue
            result = self.ours(case, "row", "row_ns", name)
            difference = largest_difference(scores, expected)
            yield replace(result, difference=difference, agrees=difference == 0)


PARTS: dict[str, tuple[Callable[[Run], Iterator[Result]], list[str]]] = {
    "scorers": (Run.scorers, list(WORKLOADS)),
    "evaluate": (Run.evaluate, ["gbm_110x5"]),
    "query": (Run.query, ["gbm_110x5", "xgb_300x6", "xgb_wide"]),
    "java": (Run.java, ["gbm_110x5"]),
    "spark": (Run.spark, ["gbm_110x5", "xgb_wide", "lgb_500x31"]),
    "parquet": (Run.parquet, ["xgb_300x6", "xgb_wide"]),
    "sizes": (Run.sizes, ["gbm_110x5", "xgb_300x6", "xgb_wide", "cat_500x6"]),
    "shap": (Run.shap, ["gbm_110x5", "xgb_300x6"]),
    "tenfold": (Run.tenfold, list(TENFOLD)),
    "engines": (
        Run.engines,
        [
            "gbm_110x5",
            "gbm_300x8",
            "drf_50x20",
            "lgb_500x31",
            "xgb_300x6",
            "xgb_500x10",
            "cat_500x6",
        ],
    ),
}


def peers(case: Case, *levels: str) -> list[Peer]:
    """Every peer that reads the model, at these levels."""
    return [p for p in [*jvm_peers.peers(case), *native_peers.peers(case)] if p.level in levels]


def time_peers(case: Case, chosen: Iterable[Peer], expected: Array) -> Iterator[Result]:
    """Time each peer on as many rows as there are expected scores, and compare."""
    for peer in chosen:
        line = (case.workload.name, peer.level, peer.name)
        try:
            with peer.start() as run:
                ns, scores = best_pass(run, len(expected), case.seconds)
        except UnavailableError as reason:
            yield Result(*line, str(reason))
            continue
        difference = largest_difference(scores, expected)
        yield Result(*line, peer.call, ns, len(scores), difference, difference <= peer.tolerance)
