"""Writes a live pipeline, with the user's own steps, as a file that every host scores."""

from __future__ import annotations

import os
import pathlib
import threading
from typing import Any

from . import _native
from ._model import Path, _text
from ._verify import Agreement

_TRACING = threading.Lock()


def export(
    pipeline: Any, path: Path, rows: Any, *, tolerance: float = 1e-5, **options: Any
) -> Agreement:
    """Writes a fitted pipeline as a file that holds no code, and that needs no Python to be scored.

    `pipeline` may also be any estimator, or a function of the rows. `rows` is a pandas DataFrame of
    raw columns, as `predict` takes it. The options are those of `load`, and are stored in the file.

    The file is written only once it gives the pipeline's numbers on these rows and on made-up ones.
    Otherwise this raises `Error`, with the line that stands in the way.
    """
    # Only this function needs pandas.
    from ._trace.session import exported

    settings = [
        ("class" if key == "class_" else key, _text(key, it))
        for key, it in options.items()
        if it is not None
    ]
    _native.Argument(os.fspath(path), settings)
    with _TRACING:
        content, agreement = exported(pipeline, rows, tolerance, settings)
    pathlib.Path(path).write_bytes(content)
    return agreement
