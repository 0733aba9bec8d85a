"""Times scoredata and its peers on the same rows, checks the scores and prints the tables."""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import builds
import chart
import page
import report
import workloads
from case import ROWS, Case
from parts import PARTS, Run
from record import Record
from workloads import WORKLOADS

OUTPUT = builds.ROOT / "target" / "bench"
SAVED = OUTPUT / "results"
SECONDS = 1.0
QUERY_ROWS = 5_000_000
JOB_ROWS = 10_000_000
# The other parts serve for tuning, and are only printed.
PUBLISHED = ["scorers", "query", "spark", "java", "parquet", "shap"]


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser("tests/bench/run", description=__doc__)
    add = parser.add_argument
    add("--folder", type=Path, default=OUTPUT / "workloads", help="for models and compiled peers")
    add("--part", nargs="+", choices=PARTS, default=PUBLISHED, help="default: the published ones")
    add("--workload", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), help="default: all")
    add("--engine", help="force one of scoredata's engines in the kernel")
    add("--instructions", help="cap the kernel's vector instructions: portable or avx2")
    add("--rows", type=int, default=ROWS, help="distinct rows to score (%(default)s)")
    add("--query-rows", type=int, default=QUERY_ROWS, help="flights in a query (%(default)s)")
    add("--job-rows", type=int, default=JOB_ROWS, help="flights in a Spark job (%(default)s)")
    add("--seconds", type=float, default=SECONDS, help="of passes for a figure (%(default)s)")
    add("--publish", action="store_true", help="write each part into docs/benchmarks.md")
    arguments = parser.parse_args()
    small = arguments.rows < ROWS or arguments.query_rows < QUERY_ROWS
    small |= arguments.seconds < SECONDS or arguments.job_rows < JOB_ROWS
    if arguments.publish and (small or arguments.engine or arguments.instructions):
        parser.error("--publish needs a run of full size, with nothing forced")
    if arguments.publish and not set(arguments.part) <= set(PUBLISHED):
        parser.error(f"--publish takes only the parts {', '.join(PUBLISHED)}")
    return arguments


def measure(part: str, arguments: argparse.Namespace, scratch: Path) -> Iterator[Record]:
    """Run a part on the chosen workloads."""
    results, names = PARTS[part]
    for name in (name for name in names if name in arguments.workload):
        start = time.monotonic()
        folder = arguments.folder.resolve()
        case = Case(WORKLOADS[name], folder, scratch, arguments.rows, arguments.seconds)
        run = Run(part, case, arguments)
        for result in results(run):
            print(*report.detail(result), sep=" | ", file=sys.stderr)
            run.record.results.append(result)
        print(f"{part} on {name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
        if arguments.publish:
            run.record.save(SAVED)
        yield run.record


def publish(part: str) -> bool:
    """Rewrite a part's tables from the latest saved run of each workload, if all are sound."""
    paths = [Record.path(SAVED, part, name) for name in PARTS[part][1]]
    records = [Record.load(path) for path in paths if path.exists()]
    faults = [f"{path.stem} has not run with --publish" for path in paths if not path.exists()]
    faults += [f"scores disagree on {record.workload}" for record in records if not record.agrees]
    if faults:
        print(f"{part} is not published: {'; '.join(faults)}", file=sys.stderr)
        return False
    for region, (_, markdown) in report.tables(part, records).items():
        page.publish(region, markdown)
    page.publish(f"{part}-run", report.command(part, records))
    page.publish_data(
        part, report.COLUMNS, [report.detail(r) for it in records for r in it.results]
    )
    if part == "scorers":
        chart.draw(records, picture := page.PAGE.with_suffix(".svg"))
        page.publish("chart", f"![Rows a second for scoredata and each peer]({picture.name})")
    return True


def main() -> int:
    """Return 1 if any scores disagree, or a part could not be published."""
    arguments, sound = parse_arguments(), True
    workloads.build(arguments.folder, [WORKLOADS[name] for name in arguments.workload])
    with tempfile.TemporaryDirectory() as scratch:
        for part in dict.fromkeys(arguments.part):
            if not (records := list(measure(part, arguments, Path(scratch)))):
                continue
            for title, markdown in report.tables(part, records).values():
                print(f"## {title}\n\n{markdown}", flush=True)
            if part == "scorers":
                chart.draw(records, picture := OUTPUT / "benchmarks.svg")
                print(f"the chart is in {picture}", file=sys.stderr)
            sound &= publish(part) if arguments.publish else all(r.agrees for r in records)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
