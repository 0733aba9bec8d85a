"""Prints the scores of customers.tsv with only the wheel installed, and saves the rows as Parquet."""

import sys
from importlib.metadata import version

import scoredata
from pyarrow import csv, parquet

assert scoredata.__version__ == version("scoredata") == sys.argv[1]
customers = csv.read_csv(
    "customers.tsv",
    parse_options=csv.ParseOptions(delimiter="\t"),
    convert_options=csv.ConvertOptions(null_values=["\\N"], strings_can_be_null=True),
)
print(*scoredata.load("model.pkl").predict(customers), sep="\n")
parquet.write_table(customers, "customers.parquet", compression="zstd")
