"""Scores saved models on data frames and in PySpark, with the same bits as in Hive."""

from ._export import export
from ._extension import spark_column, spark_config
from ._model import Model, load
from ._native import VERSION, Error
from ._reviews import Breach, audit, compare, evaluate
from ._spark import spark_udf
from ._verify import Agreement, Mismatch, verify

__all__ = [
    "Agreement",
    "Breach",
    "Error",
    "Mismatch",
    "Model",
    "audit",
    "compare",
    "evaluate",
    "export",
    "load",
    "spark_column",
    "spark_config",
    "spark_udf",
    "verify",
]
__version__ = VERSION
