"""Each operation that is traced gives pandas' own result, on rows that the export has not seen."""

import datetime
import math
import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from accounts import KNOWN, NEW, check

RANKS = {"basic": 0, "plus": 1, "pro": 2}
TITLE = re.compile(r" ([A-Za-z]+)\.")
MEANS = KNOWN.groupby(["plan", "phone"]).debt.mean()
COLUMNS = {"two": ["income", "debt"], "three": ["income", "debt", "lat"]}

NUMBERS = """
X.debt / X.income + X.age**2 - X.visits % 3 + X.debt // 7
X.debt / X.visits
(X.debt / X.visits).replace([np.inf, -np.inf], np.nan).fillna(0)
X.debt.div(X.visits.replace(0, np.nan)).clip(upper=5000)
X.income.add(X.debt, fill_value=0).rsub(1)
X.rate * 0.1 + X.kids
(X.rate > 0.3) & ~X.member | (X.age.between(30, 40))
X.kids * X.kids * 20
(X.score > 600).fillna(False).astype(int) + (X.score / 10).astype(float).fillna(-1)
np.log1p(X.income) + np.sqrt(X.debt) + np.exp(-X.rate) + np.log10(X.age) + np.sign(X.lon)
np.ceil(X.lon) + np.floor(X.lat) + X.lat.round(1) + round(X.debt, -2) + X.lon.abs()
np.minimum(X.income, X.debt) + np.fmax(X.income, 3e4) + np.clip(X.age, 25, 60)
np.arctan2(X.lat, X.lon) + np.arcsin(np.sin(np.radians(X.lat)) ** 2) + np.hypot(X.lat, X.lon)
np.where(X.income > 0, X.debt / X.income, -1)
np.where(X.age < 30, "young", np.where(X.age < 60, "middle", "old"))
np.select([X.age < 30, X.debt > 9000], ["a", "b"], default="c")
np.select([X.age < 30, X.plan == "pro"], [X.debt, 2])
X.income.where(X.income < 5e4, 5e4).mask(X.member, 0)
X.income.fillna(X.plan.map({"basic": 1e4, "pro": 3e4})).combine_first(X.debt)
X.income.isna().astype(int) + pd.notnull(X.city) + np.isnan(X.income)
X[two].sum(axis=1) + X[three].mean(axis=1) + X[three].std(axis=1) + X[two].max(axis=1)
X[three].median(axis=1) + X.isna().sum(axis=1) + (X[two] > 9000).any(axis=1)
X[three].idxmax(axis=1)
np.nan_to_num(X.income.values) + np.digitize(X.age, [30, 50]) + np.interp(X.age, [20, 60], [0, 1])
np.divide(X.debt.values, X.visits.values, out=np.zeros(len(X)), where=X.visits.values != 0)
np.column_stack([X.age, X[two].to_numpy()])[:, 1:].min(axis=1)
np.c_[X.age, X.lat] @ np.array([0.5, 2.0]) + np.vstack([X.age, X.lat]).T[:, 1]
np.hstack([X[["age"]].values, np.ones((X.shape[0], 1))]).sum(axis=1) + np.max([X.age, X.lat], axis=0)
((X[two] - pd.Series({"income": 4e4, "debt": 9e3})) / [2, 3]).abs().sum(axis=1)
X[two].clip(lower=pd.Series({"income": 2e4, "debt": 10}), axis=1).div(X.age, axis=0).income
X.eval("debt / (income + 1) + (age > 30 & visits < 2)")
pd.cut(X.age, [0, 25, 40, 65], labels=["a", "b", "c"])
pd.cut(X.debt, [0, 5000, np.inf], include_lowest=True).astype(str)
pd.cut(X.income, [0, 3e4, 6e4], right=False, labels=False)
pd.cut(X.age, [0, 30, 200], labels=[1, 5]).astype(int) + pd.cut(X.age, [0, 30, 50]).cat.codes
pd.cut(X.income, [0, 3e4, 6e4], labels=["a", "b"]).cat.add_categories("none").fillna("none")
X.tier.cat.codes + (X.tier >= "mid") + pd.Categorical(X.city, ["Riga", "Bern"]).codes
X.plan.map(RANKS) + X.city.map(defaultdict(lambda: 9, Bern=1)) + X.visits.isin([1, 2])
X.phone.replace({"Yes": 1, "No": 0}).astype(int) + X.member.map({True: 3, False: 4})
X.city.where(X.city.isin(["Bern", "Riga"]), "other")
X.city.fillna(0).astype(str)
X.zip.astype(str).str.zfill(5).str[:2]
X.lat.astype(str) + X.member.astype(str) + X.city.astype(str)
np.maximum.reduce([X.age, X.lat]) + X[["plan", "phone", "city"]].nunique(axis=1)
np.array([1.0, 2.5, 3.0])[np.digitize(X.age, [30, 50])] + MEANS["pro"].reindex(X.phone).to_numpy()
X.set_index(["plan", "phone"]).index.map(MEANS).to_numpy()
X[["plan", "phone"]].apply(tuple, axis=1).map(MEANS) + pd.Index(["pro", "plus"]).get_indexer(X.plan)
pd.cut(X.age, pd.IntervalIndex.from_breaks([20, 30, 60])).cat.codes + MEANS.to_numpy()[X.kids]
X.job.str.get_dummies(" ").reindex(columns=["of", "nurse", "II"], fill_value=0).dot([1, 2, 4])
X.query("age > 30").debt.reindex(X.index).fillna(0)
"""
TEXTS = r"""
X.city.str.strip().str.lower()
X.city.str.upper()
X.job.str.title() + "|" + X.job.str.capitalize()
X.job.str.len() + X.job.str.count("e") + X.job.str.find("n") + X.name.str.split().str.len()
X.job.str.contains("engineer|head", case=False, na=False)
X.city.fillna("").str.contains(r"^\w+$") * 1 + X.email.str.contains(".org", regex=False)
X.email.str.endswith((".com", ".de")) * 1 + X.email.str.match(r"user\d\d") + X.name.str.startswith("W")
X.email.str.split("@").str[1].str.rsplit(".", n=1).str.get(-1)
X.name.str.split(",", expand=True)[0]
X.name.str.split(r"[,.]\s*").str[1]
X.name.str.extract(r" ([A-Za-z]+)\.", expand=False).replace(["Dr", "Miss"], "Rare")
X.term.str.extract(r"(\d+)")[0].astype(int)
X.price.str.replace("$", "", regex=False).str.replace(",", "").astype(float)
X.price.replace(r"[\$,]", "", regex=True).astype(float)
X.name.str.replace(r"(\w+), (\w+)", r"\2 \1", regex=True)
X.job.str.contains(r"\bengineer\b", flags=re.I).fillna(False).astype(bool)
pd.to_numeric(X.charges, errors="coerce").fillna(0)
X.charges.replace(" ", np.nan).astype(float)
X.charges.str.isdigit() * 1 + X.city.fillna("").str.isupper() + X.plan.str.isalpha()
X.plan.str.cat(X.city, sep="_", na_rep="?")
X[["plan", "phone"]].agg("-".join, axis=1)
X.name.str.split().str.join("_") + X.name.str.partition(",")[2]
X.city.str.normalize("NFKD").str.encode("ascii", "ignore").str.decode("ascii")
(X.opened > "2021-06") * 1 + (X.plan != X.city)
"""
TIMES = """
pd.to_datetime(X.opened).dt.year * 100 + pd.to_datetime(X.opened).dt.month
pd.to_datetime(X.born, format="%d/%m/%Y", errors="coerce").dt.dayofyear
(pd.Timestamp("2024-06-30") - pd.to_datetime(X.born, dayfirst=True)).dt.days // 365
(X.seen - pd.to_datetime(X.since)).dt.total_seconds() / 3600
(X.seen - pd.to_datetime(X.opened)) / np.timedelta64(1, "D")
X.seen.dt.hour + X.seen.dt.minute + X.seen.dt.quarter + X.seen.dt.days_in_month + X.seen.dt.day
X.seen.dt.dayofweek.isin([5, 6]) * 1 + X.seen.dt.is_month_end + X.seen.dt.is_leap_year
pd.to_datetime(X.opened).dt.isocalendar().week.astype(int)
np.sin(2 * np.pi * X.seen.dt.month / 12)
X.seen.dt.day_name() + X.seen.dt.strftime("%Y-%m %b")
(X.seen.fillna(pd.Timestamp("2020-01-01")).dt.normalize() >= "2021-01-01")
((X.seen + pd.DateOffset(months=13, days=2)) - datetime.datetime(2020, 1, 1)).dt.days
(X.seen + pd.to_timedelta(X.visits, unit="D") - pd.Timedelta(hours=5)).dt.weekday
pd.to_datetime(X.opened).astype("int64") // 10**6
pd.to_datetime(X.opened + "T23:30:00-02:00", utc=True).dt.day
X.seen.dt.to_period("Q").astype(str) + X.seen.astype(str).str[:7]
(X.seen + pd.offsets.MonthEnd(0) - X.seen).dt.days
X.seen.dt.tz_localize("UTC").dt.tz_convert("Europe/Berlin").dt.hour
pd.to_datetime(X.id * 86400, unit="s").dt.month
pd.to_datetime({"year": X.age + 1950, "month": X.kids + 1, "day": X.visits + 1}).dt.weekday
"""
FUNCTIONS = r"""
X.age.apply(lambda it: "young" if it < 30 else "old" if it > 60 else "middle")
X.income.apply(lambda it: 0 if pd.isna(it) else min(max(it, 2e4), 6e4) / 1000)
X.income.map(lambda it: math.log(it) if it > 0 else -1) + X.debt.apply(lambda it: round(it / 7, 1))
X.lat.apply(int) + X.age.apply(lambda it: int(it / 10) * 10) + X.name.apply(len)
X.city.apply(lambda it: it.strip().lower() if isinstance(it, str) else "none")
X.city.apply(lambda it: "gap" if it is None or it != it else it[:2])
X.city.apply(lambda it: it if it in {"Bern", "Riga"} else "other")
X.city.apply(lambda it: it in ["a", "b", "c", "d", "e", "f", "g", "h", "Riga", "Bern"])
X.plan.apply(lambda it: RANKS[it]) + X.city.map(lambda it: {"Bern": 2.5}.get(it, 0)) + X.plan.map(RANKS.get)
X.job.apply(lambda it: any(word in str(it).lower() for word in ("senior", "head")))
X.name.apply(lambda it: it.split(",")[1].split(".")[0].strip()).map(str.upper)
X.name.apply(lambda it: len(it.split())) + X.term.apply(lambda it: int(it.split()[0]))
X.name.apply(lambda it: match.group(1) if (match := TITLE.search(it)) else "")
X.price.apply(lambda it: float(re.sub(r"[^\d.]", "", it)))
X.email.str.split("@").apply(lambda it: it[-1])
pd.cut(X.income, [0, 4e4], labels=["low"]).apply(lambda it: 1 if it == "low" else 2)
pd.cut(X.income, [0, 4e4], labels=["low"]).map(lambda it: 1 if it == "low" else 2)
X.city.map(str.lower, na_action="ignore")
X.seen.apply(lambda it: it.weekday() + it.hour if pd.notna(it) else -1)
X.since.apply(lambda it: (datetime.date(2024, 1, 1) - it).days + it.isocalendar()[1])
X.visits.apply(lambda it: ["none", "one", "two"][it] if it < 3 else "many")
X.apply(lambda row: row.debt / row["income"] if row.plan == "pro" and row.age > 30 else 0, axis=1)
X.apply(lambda row: f"{row.plan}_{row['visits']}", axis=1)
X.apply(lambda row: {("pro", "Bern"): 1.5, ("plus", "Riga"): 2}.get((row.plan, row.city), 0), axis=1)
X[two].apply(lambda row: row.max() - row.debt, axis=1)
X.apply(lambda row: pd.Series({"a": row.age + 1, "b": row.debt}), axis=1).sum(axis=1)
X[two].apply(lambda column: column.fillna(1) * 2).map(lambda it: it > 9000).sum(axis=1)
X.opened.apply(lambda it: datetime.datetime.strptime(it, "%Y-%m-%d").toordinal())
X.name.apply(lambda it: sum(own.isupper() for own in it) + len(re.findall("[aeiou]", it)))
X.price.apply(lambda it: "".join(filter(str.isdigit, it))) + X.name.map(lambda it: "_".join(it.split()))
X.apply(lambda row: MEANS.loc[(row.plan, row.phone)] if row.plan[0] in "bp" else 0, axis=1)
[MEANS.get(key, 0) for key in zip(X.plan, X.phone)]
np.array([row.debt if row.age > 30 else 0 for row in X.itertuples()])
np.vectorize(lambda age, debt: debt if age > 40 else 0.0)(X.age, X.debt)
"""
SOURCES = [it for it in (NUMBERS + TEXTS + TIMES + FUNCTIONS).split("\n") if it]


def numeric(function):
    """The function, with a number for each text that it gives on any of the rows."""
    made = pd.concat([pd.Series(function(rows.copy())) for rows in (KNOWN, NEW)])
    if not any(isinstance(it, str) for it in made):
        return lambda X: pd.Series(function(X)).astype(float)
    codes = {text: code for code, text in enumerate(made.dropna().unique())}
    return lambda X: pd.Series(function(X)).astype(object).map(codes)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("source", SOURCES, ids=lambda it: it[:60])
def test_an_operation_gives_what_pandas_does(source, tmp_path):
    names = {
        "np": np,
        "datetime": datetime,
        "math": math,
        "defaultdict": defaultdict,
        **globals(),
        **COLUMNS,
    }
    check(numeric(eval(f"lambda X: {source}", names)), tmp_path)
