"""A long call leaves its process able to fork, and to stop."""

import copy
import multiprocessing
import pickle
import signal
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import scoredata
from sklearn.ensemble import RandomForestRegressor

ROWS = np.random.default_rng(0).normal(size=(2_000, 10))


@pytest.fixture
def forest(tmp_path: Path, request: pytest.FixtureRequest) -> Path:
    """Copies of one unpruned tree. Each test's file differs, so none finds its model cached."""
    model = RandomForestRegressor(1, random_state=0).fit(ROWS, ROWS.sum(axis=1))
    model.estimators_ = [copy.deepcopy(model.estimators_[0]) for _ in range(30)]
    model.estimators_[0].tree_.value[0] += len(request.node.name)
    path = tmp_path / "forest.pkl"
    path.write_bytes(pickle.dumps(model))
    return path


def check_forks_during(work: Callable[[], Any]) -> None:
    """Forks again and again while a thread does the work, and each child does it too."""
    children: list[Any] = []
    thread = threading.Thread(target=work)
    thread.start()
    while thread.is_alive() and len(children) < 4:
        time.sleep(0.01 * 2 ** len(children))
        children.append(multiprocessing.get_context("fork").Process(target=work))
        children[-1].start()
    thread.join()
    deadline = time.monotonic() + 30
    for child in children:
        child.join(max(0, deadline - time.monotonic()))
    codes = [child.exitcode for child in children]
    for child in children:
        child.kill()
    assert set(codes) == {0}


@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_fork_during_a_load(forest: Path) -> None:
    check_forks_during(lambda: scoredata.load(forest).info)


@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_fork_during_the_first_explanation(forest: Path) -> None:
    model = scoredata.load(forest)
    check_forks_during(lambda: model.explain(ROWS[:1]))


def test_ctrl_c_ends_an_explanation(forest: Path) -> None:
    """It is measured in the process's own time, which a busy machine does not stretch."""
    model, rows = scoredata.load(forest), np.tile(ROWS, (50, 1))
    model.explain(rows[:1])
    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    start = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.explain(rows)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    assert time.process_time() - start < 1
