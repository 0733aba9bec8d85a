"""Pickles a model of each kind that brings something along. `make` runs it on the last release.

Usage: python pickle_models.py FIXTURES OUT
"""

import json
import pickle
import sys
from pathlib import Path
from typing import Any

import scoredata


def load(folder: Path, **options: Any) -> scoredata.Model:
    facts = json.loads((folder / "case.json").read_text())
    if "categories" in facts:
        options["levels"] = facts["categories"]
    return scoredata.load(folder / facts["model_file"], **options)


if __name__ == "__main__":
    fixtures, out = Path(sys.argv[1]), Path(sys.argv[2])
    options: dict[str, dict[str, Any]] = {
        "h2o_gbm_bernoulli_mojo": {"class_": "no", "unseen": "missing"},
        "xgb17_categories": {"unseen": "missing"},
        "sk14_prepare_all": {"prepare": [fixtures / "sk14_prepare_all" / "scaler.pkl"]},
        "mlflow_lgb_booster": {"unseen": "missing"},
    }
    models = {name: load(fixtures / name, **given) for name, given in options.items()}
    out.write_bytes(pickle.dumps(models, protocol=4))
