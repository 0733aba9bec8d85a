"""The records as Markdown tables."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import spark
from case import ON_AVX2, OURS
from hive import BY_ROW, PREDICT, SCAN
from page import figure, table
from record import Record
from timing import Result

LEVELS = {
    "row": "one row",
    "batch": "batch",
    "evaluate": "`evaluate`",
    "query": "query",
    "java": "One row through the Java API",
    "parquet": "Parquet",
    "shap": "TreeSHAP",
}
COLUMNS = ("workload", "level", "scorer", "timed", "ns_a_row", "rows", "difference")
ANY_MODE = ("row", "batch")
Rows = Iterator[list[str]]


def versus(record: Record, level: str, *against: Sequence[str]) -> list[str]:
    """Our time at a level, and for each set of levels the fastest peer and our lead over it."""
    ns = record.ours(level)
    cells = [f"`{record.workload}`", figure(ns)]
    for levels in against:
        if peers := record.peers(*levels):
            peer, peer_ns = peers[0]
            mode = f", {LEVELS[peer.level]}" if len(levels) > 1 else ""
            cells += [f"{figure(peer_ns)} ({peer.scorer}{mode})", f"**{peer_ns / ns:.1f}x**"]
        else:
            cells += ["not timed", ""]
    return cells


def one_row(record: Record) -> Rows:
    """One row a call."""
    yield versus(record, "row", ["row"], ANY_MODE)


def batch(record: Record) -> Rows:
    """A batch, on one thread and on two."""
    speedup = record.kernels[record.workload]["two_threads_speedup"]
    cells, peer_ns = versus(record, "batch", ANY_MODE), record.peers(*ANY_MODE)[0][1]
    narrower = ON_AVX2 if ON_AVX2 in record.kernels else OURS
    for ns in (record.ours("batch", narrower), record.ours("columns")):
        cells.append(f"{figure(ns)} (**{peer_ns / ns:.1f}x**)")
    yield [*cells, f"{speedup:.2f}x"]


def same_level(record: Record) -> Rows:
    """A part that has one level, of its own name."""
    yield versus(record, record.part, [record.part])


def query(record: Record) -> Rows:
    """Our query beside the peer's, the one that scores nothing, and ours row by row."""
    if not record.agrees:
        return
    times = {result.scorer: result.ns for result in record.results if result.ns}
    rows = next(result.rows for result in record.results if result.scorer == OURS)
    ns, (peer, peer_ns) = (
        times[OURS],
        next(it for it in record.peers("query") if it[0].scorer != SCAN),
    )
    cells = [f"`{record.workload}`", f"{rows:,}", figure(ns * rows / 1e9), figure(ns)]
    cells += [f"{figure(peer_ns)} ({peer.scorer})", f"**{peer_ns / ns:.1f}x**"]
    yield [
        *cells,
        figure(times[SCAN]),
        f"**{ns / times[SCAN]:.2f}**",
        figure(times[BY_ROW]) if BY_ROW in times else "",
        f"**{times[PREDICT] / ns:.2f}**",
    ]


def job(record: Record) -> Rows:
    """Our Spark job beside the one that scores nothing, and beside any pandas UDF."""
    if not record.agrees:
        return
    times = {result.scorer: result.ns for result in record.results if result.ns}
    ours = next(result for result in record.results if result.scorer == OURS)
    ns, scan, peer = times[OURS], times[spark.SCAN], times.get(spark.PANDAS)
    cells = [f"`{record.workload}`", ours.note, f"{ours.rows:,}", figure(ns)]
    cells += [figure(scan), f"**{ns / scan:.2f}**"]
    yield cells + ([figure(peer), f"**{peer / ns:.1f}x**"] if peer else ["not timed", ""])


def sizes(record: Record) -> Rows:
    """A line for each engine, with its time at each size of batch."""
    for engine, results in groupby(record.results, lambda result: result.scorer.split(",")[0]):
        yield [f"`{record.workload}`", f"`{engine}`", *(figure(it.ns or 0) for it in results)]


def loading(record: Record) -> Rows:
    """What loading a model costs."""
    kernel = record.kernels[record.workload]
    sizes = [figure(kernel[key] / 1e6) for key in ("load_peak_bytes", "table_bytes")]
    yield [f"`{record.workload}`", f"`{kernel['engine']}`", figure(kernel["load_ms"]), *sizes]


def tenfold(record: Record) -> Rows:
    """How the cost a row grows with ten times the trees or the features."""
    (_, usual), (name, large) = record.kernels.items()
    cells = [f"`{name}`", f"`{record.workload}`"]
    for key, unit in [("batch_ns", 1), ("row_ns", 1), ("table_bytes", 1e6), ("load_ms", 1)]:
        cells.append(f"{figure(large[key] / unit)} ({large[key] / usual[key]:.1f}x)")
    yield cells


def detail(result: Result) -> list[str]:
    """One measurement, with what was timed and how far its scores are from the kernel's."""
    start = [result.workload, result.level, result.scorer, result.note.replace("`", "")]
    if result.ns is None:
        return [*start, "", "", ""]
    difference = "" if result.difference is None else f"{result.difference:.1g}"
    verdict = "" if result.agrees else " disagrees"
    return [*start, figure(result.ns).replace(",", ""), str(result.rows), difference + verdict]


def engines(record: Record) -> Rows:
    """The chosen engine's time, and that of each forced setting."""
    chosen, *forced = record.results
    cells = [f"`{record.workload}`", chosen.note, f"**{figure(record.ours('row'))}**"]
    yield cells + [figure(result.ns) if result.ns else "n/a" for result in forced]


def tables(part: str, records: list[Record]) -> dict[str, tuple[str, str]]:
    """For each of a part's regions of the page, a title and its table."""

    def of(rows: Callable[[Record], Rows], *header: str) -> str:
        return table(header, (row for record in records for row in rows(record)))

    start, peer = ("Workload", f"{OURS}, ns"), ("Fastest peer, ns", "Ratio")
    if part == "scorers":
        peers = ("Fastest one-row peer, ns", "Ratio", "Fastest peer in any mode, ns", "Ratio")
        load = ("Workload", "Engine", "Load, ms", "Peak while loading, MB", "Tables, MB")
        return {
            "row": ("One row a call", of(one_row, *start, *peers)),
            "batch": (
                "A batch",
                of(batch, *start, *peer, "With AVX2, ns", "From raw columns, ns", "Two threads"),
            ),
            "load": ("Loading", of(loading, *load)),
        }
    if part == "query":
        own = ("Workload", "Rows", "Seconds", "ns a row", "Peer, ns", "Ratio")
        others = ("Scoring nothing, ns", "Multiple of that", "Row by row, ns")
        return {part: ("A Hive query", of(query, *own, *others, "`scoredata_predict`, multiple"))}
    if part == "spark":
        scan = ("Workload", "Host", "Rows", "ns a row", "Scoring nothing, ns", "Multiple of that")
        return {part: ("A Spark job", of(job, *scan, "A pandas UDF, ns", "Ratio"))}
    if part == "sizes":
        counts = dict.fromkeys(result.scorer.split(", ")[1] for result in records[0].results)
        return {part: ("Small batches", of(sizes, "Workload", "Engine", *counts))}
    if part == "tenfold":
        costs = ("Batch, ns", "One row, ns", "Tables, MB", "Load, ms")
        return {part: ("Ten times the size", of(tenfold, "Workload", "Beside", *costs))}
    if part == "engines":
        forced = [f"`{result.scorer}`" for result in records[0].results[1:]]
        return {part: ("Engines", of(engines, "Workload", "Chosen", "ns", *forced))}
    return {part: (LEVELS[part], of(same_level, *start, "Peer, ns", "Ratio"))}


def command(part: str, records: list[Record]) -> str:
    """The command and hardware of a part."""
    machines = " and ".join(dict.fromkeys(record.hardware for record in records))
    return f"`tests/bench/run --part {part}`, on {machines}."
