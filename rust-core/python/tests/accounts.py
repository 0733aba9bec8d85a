"""A raw table as a warehouse holds it, and a check of an export on rows that it has not seen."""

import numpy as np
import pandas as pd
import scoredata

CITIES = ["Bern", "Riga", "New York", "São Paulo", " oslo", "Gießen", "İzmir", "ZÜRICH "]
JOBS = ["Senior Engineer", "engineer II", "Head of Sales", "nurse", "Self-employed", "o'brien & co"]
NAMES = ["Braun, Mr. Owen", "Cumings, Mrs. John Bradley", "Heikkinen, Miss. Laina", "Wu, Dr. Li"]


def accounts(seed, count=300):
    """Rows with gaps, repeated values and untidy text. Those of other seeds than 0 have new levels."""
    draw = np.random.default_rng(seed)

    def some(values):
        return pd.Series(draw.choice(values, count).tolist())

    def holed(values):
        return pd.Series(values).mask(draw.random(count) < 0.06)

    opened = pd.Timestamp("2019-01-01") + pd.to_timedelta(draw.integers(0, 1500, count), unit="D")
    seen = opened + pd.to_timedelta(draw.integers(0, 4e7, count), unit="s")
    hosts = some(["gmail.com", "Corp.example.org", "web.de"])
    return pd.DataFrame(
        {
            "id": np.arange(count) + 1000,
            "age": draw.integers(18, 90, count),
            "income": holed(draw.lognormal(10.5, 0.6, count).round(-2)),
            "debt": draw.gamma(1, 9000, count).round(2) * (draw.random(count) < 0.8),
            "visits": draw.poisson(2, count),
            "rate": draw.random(count).round(2).astype("float32"),
            "kids": draw.integers(0, 5, count).astype("int8"),
            "score": holed(draw.integers(300, 850, count)).astype("Int64"),
            "member": draw.random(count) < 0.4,
            "plan": some(["basic", "plus", "pro"]),
            "tier": pd.Categorical(some(["low", "mid", "top"]), ["low", "mid", "top"], True),
            "city": holed(some(CITIES + ["Lima"] * bool(seed))),
            "job": holed(some(JOBS + ["Chief 2nd"] * bool(seed))),
            "name": some(NAMES),
            "email": "user" + some(range(99)).astype(str) + "@" + hosts,
            "phone": some(["Yes", "No"]),
            "charges": some(["29.85", "1889.5", " ", "108.15", "0"]),
            "price": some(["$1,200.50", "$15", "$999.99"]),
            "term": some([" 36 months", " 60 months"]),
            "zip": draw.integers(500, 99999, count),
            "opened": opened.strftime("%Y-%m-%d"),
            "born": holed((opened - pd.Timedelta(days=12000)).strftime("%d/%m/%Y")),
            "seen": holed(seen),
            "since": opened.date,
            "lat": draw.uniform(40, 55, count).round(4),
            "lon": draw.uniform(-5, 20, count).round(4),
        }
    )


KNOWN, NEW = accounts(0), accounts(1)
RISK = (
    KNOWN.debt / 9000
    - KNOWN.age / 40
    + (KNOWN.plan == "basic")
    + KNOWN.city.isin(CITIES[:3])
    + np.log(KNOWN.income.fillna(3e4)) / 2
    + np.random.default_rng(0).normal(size=len(KNOWN))
)
CHURNED = (RISK > RISK.median()).astype(int)


def check(pipeline, folder, known=KNOWN, new=NEW):
    """Exports, and holds the file to the pipeline on other rows."""
    path = folder / "model.scoredata"
    assert scoredata.export(pipeline, path, known).rows == len(known)
    model = scoredata.load(path)
    if hasattr(pipeline, "predict_proba"):
        expected, found = pipeline.predict_proba(new.copy()), model.predict_proba(new)
        labels = [str(it) for it in np.ravel(pipeline.predict(new.copy()))]
        assert model.predict_label(new).tolist() == labels
    else:
        expected, found = getattr(pipeline, "predict", pipeline)(new.copy()), model.predict(new)
    np.testing.assert_allclose(found, np.asarray(expected, float), rtol=1e-5, atol=1e-6)
    return model
