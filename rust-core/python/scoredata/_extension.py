"""Spark's own functions, which the JAR brings, from PySpark."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from ._model import Path, _text
from ._native import Error

PACKED_JAR = os.path.join(os.path.dirname(__file__), "scoredata.jar")


def spark_config(jar: Path | None = None) -> dict[str, str]:
    """The settings that give a new session the SQL functions, for `builder.config(map=...)`.

    `jar` is the path or the address of `scoredata.jar`. By default it is the one in this package.
    """
    if jar is None and not os.path.isfile(PACKED_JAR):
        raise Error("this build of the package holds no JAR; give the path of scoredata.jar")
    return {
        "spark.jars": os.fspath(jar or PACKED_JAR),
        "spark.sql.extensions": "scoredata.spark.Extensions",
    }


def spark_column(
    model: Path | Sequence[Path], *columns: Any, function: str = "scoredata", **options: Any
) -> Any:
    """A call of one of those functions, as a column of a DataFrame.

    `model` is the name of an added file or a path, or a list of two to compare. Without `columns`,
    it takes those of the DataFrame by name. The options are those of `load`.
    """
    from pyspark.sql import functions

    query = "&".join(
        f"{'class' if key == 'class_' else key}={quote(_text(key, value))}"
        for key, value in options.items()
        if value is not None
    )
    models = [model] if isinstance(model, (str, os.PathLike)) else model
    names = [functions.lit(os.fspath(it) + (query and f"?{query}")) for it in models]
    return functions.call_function(function, *names, *(columns or [functions.struct("*")]))
