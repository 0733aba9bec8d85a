"""Writes the ORC files that the tests read, with Arrow's writer. Needs numpy and pyarrow.

`Generate.java` writes the one that needs Java's.
"""

import csv
import datetime
import decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

HERE = Path(__file__).resolve().parent
ROWS = 600


def shops() -> pa.Table:
    """The rows of a fixture, beside which its trainer's scores lie."""
    with open(HERE.parents[2] / "tests/fixtures/lgb_categories/rows.tsv", encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    columns = [[None if cell == r"\N" else cell for cell in cells] for cells in zip(*rows)]
    table = pa.table(columns, names=header)
    return table.set_column(1, "age", table["age"].cast(pa.float64()))


def types() -> pa.Table:
    """A column of each type, and integers that call for each of ORC's encodings."""
    random = np.random.default_rng(0)
    small = random.integers(-60, 60, ROWS)
    words = [f"é{number}" * (number % 3) for number in small]
    lists = [[number, None][: number % 3] for number in small]

    def gaps(values: object, kind: pa.DataType) -> pa.Array:
        return pa.array(values, kind, mask=random.random(ROWS) < 0.1)

    return pa.table(
        {
            "code": np.zeros(ROWS),
            "repeats": np.repeat(small[: ROWS // 5], 5),
            "even": np.arange(ROWS) * -7,
            "rising": np.cumsum(abs(small)),
            "falling": -np.cumsum(abs(small) + 1),
            "outliers": np.where(np.arange(ROWS) % 290 == 7, 2**40, small),
            "extremes": np.resize([-(2**63), 2**63 - 1, 0, 2**33], ROWS),
            "flag": gaps(small > 0, pa.bool_()),
            "byte": gaps(small // 40, pa.int8()),
            "short": gaps(small * 500, pa.int16()),
            "int": gaps(small * 70_000, pa.int32()),
            "float": gaps(small / 4, pa.float32()),
            "price": gaps([decimal.Decimal(int(it)) / 8 for it in small], pa.decimal128(30, 4)),
            "word": gaps(words, pa.string()),
            "bytes": gaps([bytes([it % 256]) for it in small], pa.binary()),
            "day": gaps((small * 9000).astype("i4"), pa.date32()),
            "time": gaps(small * 1_234_567_890_123, pa.timestamp("us")),
            "list": gaps(lists, pa.list_(pa.int64())),
            "map": gaps(
                [[(word, len(word))] for word in words],
                pa.map_(pa.field("keys", pa.string(), False), pa.field("values", pa.int32())),
            ),
            "struct": gaps(
                [{"word": word or None, "list": it} for word, it in zip(words, lists)],
                pa.struct({"word": pa.string(), "list": pa.list_(pa.int64())}),
            ),
        }
    )


def times() -> dict[str, pa.Table]:
    """Times that only nanoseconds hold, and times that only microseconds do."""
    fine = [1_704_067_200_123_456_789, -315_619_199_500_000_000, -1, None]
    far = [
        datetime.datetime.fromisoformat(text)
        for text in ("0001-01-01", "1960-01-01 00:00:00.5", "9999-12-31 23:59:59.999999")
    ]
    return {
        "nanos": pa.table(
            {
                "code": [0.0] * 4,
                "at": pa.array(fine, pa.timestamp("ns")),
                "instant": pa.array(fine, pa.timestamp("ns", "UTC")),
                "list": pa.array([[it] for it in fine], pa.list_(pa.timestamp("ns"))),
            }
        ),
        "far": pa.table({"code": [0.0] * 3, "at": far}),
        "micros": pa.table({"code": [0.0], "at": far[1:2]}),
        "no_columns": pa.table({}),
    }


def main() -> None:
    """Write all files. `types.parquet` holds what each `types_*.orc` must read as."""
    pa.orc.write_table(shops(), HERE / "shops.orc", stripe_size=1, batch_size=20)
    pa.parquet.write_table(types(), HERE / "types.parquet", compression="zstd")
    pa.orc.write_table(types()[:12], HERE / "types_few.orc", dictionary_key_size_threshold=0.9)
    for codec, options in {
        "zlib": {"file_version": "0.11"},
        "snappy": {"dictionary_key_size_threshold": 1},
        "lz4": {"stripe_size": 1, "batch_size": 250},
        "zstd": {},
    }.items():
        pa.orc.write_table(types(), HERE / f"types_{codec}.orc", compression=codec, **options)
    for name, table in times().items():
        pa.orc.write_table(table, HERE / f"{name}.orc")


if __name__ == "__main__":
    main()
