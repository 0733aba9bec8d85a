"""What scikit-learn measures of the trips' models under a threshold, by group and side by side.

It reads the files of `monitor_samples.py`, and writes `measures.json` beside them.
"""

import json
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from monitor_samples import probabilities
from sklearn import metrics

TRIPS = Path(__file__).parents[1] / "samples/trips"


def measured(rows: pd.DataFrame, model: str, cut: float, weight: str | None) -> dict[str, Any]:
    """The measures of a model's column of scores, whose label is 1 from `cut` on."""
    label, score = rows.late.to_numpy(), rows[model].to_numpy()
    pair, weights = (label, (score >= cut).astype(int)), rows[weight] if weight else None
    matrix = metrics.confusion_matrix(*pair, sample_weight=weights)
    cells = [(a, b, float(it)) for (a, b), it in np.ndenumerate(matrix) if it]
    return probabilities(label, score, weights) | {
        "rows": len(rows),
        "accuracy": metrics.accuracy_score(*pair, sample_weight=weights),
        "precision": metrics.precision_score(*pair, sample_weight=weights),
        "recall": metrics.recall_score(*pair, sample_weight=weights),
        "confusion": [{"label": str(a), "predicted": str(b), "weight": it} for a, b, it in cells],
    }


def contrasted(rows: pd.DataFrame, weight: str | None = None) -> dict[str, Any]:
    """The old model from 0.3 on, beside the new one from 0.6 on."""
    old, new = measured(rows, "old", 0.3, weight), measured(rows, "new", 0.6, weight)
    change = {name: new[name] - old[name] for name in old if name not in ("rows", "confusion")}
    return {"old": old, "new": new, "change": change}


def main() -> None:
    """Writes the expected figures."""
    rows = pd.read_csv(TRIPS / "days.tsv.gz", sep="\t", na_values=r"\N")
    rows = rows.astype({"carrier": "category", "origin": "category"})
    for side, file in ("old", "late.txt"), ("new", "late_new.txt"):
        model = lightgbm.Booster(model_file=TRIPS / file)
        rows[side] = model.predict(rows[model.feature_name()])
    groups = [{"group": name} | contrasted(it, "load") for name, it in rows.groupby("origin")]
    expected = {
        "labels_changed": int(((rows.old >= 0.3) != (rows.new >= 0.6)).sum()),
        "plain": contrasted(rows),
        "by_origin": contrasted(rows, "load") | {"by": "origin", "groups": groups},
        "calm": measured(rows[rows.wind.isna()], "old", 0.3, None),
        "without_syr": contrasted(rows[rows.origin != "SYR"]),
    }
    (TRIPS / "measures.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
