"""Randomly composed steps export, and give pandas' results on other rows.

SCOREDATA_SEEDS=500 tries more of them.
"""

import os
import random
import re

import numpy as np
import pandas as pd
import pytest
import scoredata
from accounts import KNOWN, NEW

# In a form, N stands for a number, B for a truth, T for a text, D for a time and K for a constant.
LEAVES = {
    "N": ["X.age", "X.income", "X.debt", "X.visits", "X.rate", "X.lon"],
    "B": ["X.member", "(X.plan == 'pro')"],
    "T": ["X.city", "X.job", "X.email", "X.name", "X.plan"],
    "D": ["X.seen", "pd.to_datetime(X.opened)", "pd.to_datetime(X.born, format='%d/%m/%Y')"],
    "K": ["0", "1", "3", "0.1", "30", "-2.5", "9000"],
}
FORMS = {
    "N": """(N + N); (N - K); (N * K); (N / N); (N // 7); (N % 2.5); N.abs(); N.round(1); N.fillna(K)
        N.clip(upper=K); N.where(B, N); N.mask(B); np.maximum(N, N); np.sqrt(N); np.floor(N)
        B.astype(int); pd.Series(np.select([B, B], [N, K], K), index=X.index); T.str.len()
        pd.concat([N, N], axis=1).mean(axis=1); pd.concat([N, N], axis=1).min(axis=1)
        pd.cut(N, [-1, 0, 3, 40, 9000], labels=False); N.replace(K, np.nan); D.dt.month; D.dt.dayofyear
        D.dt.weekday; (D - D).dt.days; T.map({'Bern': 1.5, 'pro': 2, 'nurse': -1, 'e': 4})
        N.apply(lambda it: K if it > K else it / 2 if it < K else -1); T.str.count('[aeiou]')
        N.apply(lambda it: max(it, K) if pd.notna(it) else K)
        T.apply(lambda it: len(it.split()) if isinstance(it, str) else -1)""",
    "B": """(N > K); (N <= N); (N == K); (B & B); (B | ~B); N.isna(); N.between(0, 40); (T == T)
        T.isin(['Bern', 'pro', 'riga']); T.str.contains(r'e\\w|^s', case=False, na=False); (D < D)
        T.str.startswith('S', na=False); D.dt.is_month_end; (D >= '2021-03-01')""",
    "T": """T.str.lower(); T.str.upper(); T.str.strip(); T.str[1:4]; T.str[-3:]; T.fillna('none')
        (T + '-' + T); T.where(B, 'other'); T.str.replace('e', 'ee'); T.str.split(' ').str[0]
        T.str.replace(r'[^a-z]+', '_', regex=True); T.replace({'Bern': 'Riga'})
        T.map(lambda it: it[:2] if isinstance(it, str) and 'e' in it else 'x')""",
    "D": "(D + pd.Timedelta(days=45)); D.dt.normalize(); D.where(B, D); (D - pd.DateOffset(months=1))",
}


def compose(draw, kind, depth):
    if kind == "K" or not depth:
        return draw.choice(LEAVES[kind])
    form = draw.choice(re.split(r"; |\n +", FORMS[kind]))
    return re.sub(
        r"(?<!')\b[NBTDK]\b", lambda it: compose(draw, it[0], draw.randrange(depth)), form
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SCOREDATA_SEEDS", "25"))))
def test_a_random_step(seed, tmp_path):
    draw, sources = random.Random(seed), []
    while len(sources) < 4:
        source = f"({compose(draw, 'N', 5)}).astype(float)"
        try:
            eval(source, {"np": np, "pd": pd, "X": pd.concat([KNOWN, NEW], ignore_index=True)})
        except (TypeError, ValueError, AttributeError):
            continue
        sources.append(source)
    step = eval(f"lambda X: np.column_stack([{', '.join(sources)}])", {"np": np, "pd": pd})
    print(*sources, sep="\n")
    scoredata.export(step, tmp_path / "step.scoredata", KNOWN)
    found = scoredata.load(tmp_path / "step.scoredata").predict(NEW)
    np.testing.assert_allclose(found, step(NEW), rtol=1e-6)
