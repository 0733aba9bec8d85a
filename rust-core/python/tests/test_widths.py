"""A column's type, or the lack of one, decides how a pipeline rounds it."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import scoredata
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer


def test_inner_quantiles_show_that_text_spells_float32(tmp_path: Path) -> None:
    random = np.random.default_rng(5)
    ratings = random.normal(5, 2, 2000).clip(1, 9).round(1)
    doubles = pd.DataFrame({"rating": ratings, "share": random.random(2000)})
    stored = doubles.astype({"rating": np.float32})
    pipeline = make_pipeline(KBinsDiscretizer(8, encode="ordinal"), Ridge()).fit(stored, ratings)
    (tmp_path / "bins.pkl").write_bytes(pickle.dumps(pipeline))
    model = scoredata.load(tmp_path / "bins.pkl")

    assert (pipeline.predict(stored) != pipeline.predict(doubles)).any()
    np.testing.assert_allclose(model.predict(stored.astype(str)), pipeline.predict(stored))
    np.testing.assert_allclose(model.predict(doubles), pipeline.predict(doubles))
