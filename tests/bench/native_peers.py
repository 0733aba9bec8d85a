"""The peers that are native libraries. One-row calls go through the loops of loops.c."""

import ctypes
import json
import subprocess
from collections.abc import Callable
from contextlib import nullcontext
from ctypes import byref, c_size_t, c_void_p
from functools import cache, partial
from pathlib import Path
from typing import Any

import catboost
import lightgbm
import lleaves
import numpy as np
import onedal_peer
import onnxruntime
import prebuilt
import tl2cgen
import xgboost
import yggdrasil
from case import FLOAT32, FLOAT64, REORDERED_FLOAT32, Case, Peer
from tables import FEATURES, TARGET
from timing import Array, clocked
from workloads import unpickled

Score = Callable[[int], Array]
# The trees a block with which lleaves is fastest, for one row and for a batch.
LLEAVES_ROW_BLOCK = 12
LLEAVES_BATCH_BLOCK = 34
# TL2cgen compiles for minutes. On LightGBM's models lleaves is faster, and on wide ones Yggdrasil DF.
TL2CGEN_WORKLOADS = ["xgb_300x6"]
YGGDRASIL_WORKLOADS = ["lgb_500x31", "lgb_wide", "xgb_300x6", "xgb_wide"]
ROW_WORKLOADS = ["lgb_500x31", "xgb_300x6", "cat_500x6"]
BRANCH_HINT_ROWS = 10_000
# Wrappers that would free a model which a C loop still uses.
KEPT_ALIVE: list[object] = []


@cache
def loops(scratch: Path) -> ctypes.CDLL:
    """Compile and load loops.c."""
    source, library = Path(__file__).with_name("loops.c"), scratch / "loops.so"
    warnings = ["-Wall", "-Wextra", "-Werror"]
    subprocess.run([*prebuilt.NATIVE_CC, *warnings, "-shared", "-o", library, source], check=True)
    return ctypes.CDLL(str(library))


def succeed(function: Any, *arguments: Any) -> None:
    """Call a C function that returns zero on success. An array is passed as its address."""
    if function(*(a.ctypes if isinstance(a, np.ndarray) else a for a in arguments)):
        raise RuntimeError(f"a peer's C call failed: {function}")


def row_loop(case: Case, name: str, rows: Array, *leading: Any) -> Score:
    """Score through a loop of loops.c, whose last arguments are the rows, scores and count."""
    loop = loops(case.scratch)[name]

    def score(count: int) -> Array:
        scores = np.zeros(count, rows.dtype)
        succeed(loop, *leading, rows, scores, count)
        return scores

    return score


def lightgbm_row(case: Case) -> Score:
    """LightGBM's call for single rows, which parses its settings once."""
    booster, library = lightgbm.Booster(model_file=case.model), vars(lightgbm.basic)["_LIB"]
    config, normal, float64 = c_void_p(), 0, 1
    settings = (normal, 0, -1, float64, len(FEATURES), b"num_threads=1", byref(config))
    succeed(library.LGBM_BoosterPredictForMatSingleRowFastInit, booster._handle, *settings)
    KEPT_ALIVE.append(booster)
    predict = library.LGBM_BoosterPredictForMatSingleRowFast
    return row_loop(case, "lightgbm_rows", case.matrix, predict, config)


def lightgbm_batch(case: Case) -> Score:
    """LightGBM on a whole matrix."""
    booster = lightgbm.Booster(model_file=case.model)
    return lambda count: np.asarray(booster.predict(case.matrix[:count], num_threads=1))


def xgboost_booster(case: Case) -> xgboost.Booster:
    """The model, set to use one thread."""
    return xgboost.Booster({"nthread": 1}, model_file=case.model)


def xgboost_row(case: Case) -> Score:
    """XGBoost's in-place call, with a reused proxy matrix."""
    booster, library, proxy = xgboost_booster(case), xgboost.core._LIB, c_void_p()
    succeed(library.XGProxyDMatrixCreate, byref(proxy))
    row = np.zeros((1, len(FEATURES)), np.float32)
    whole = {"iteration_begin": 0, "iteration_end": 0, "strict_shape": False, "cache_id": 0}
    config = {"type": 0, "training": False, "missing": np.nan, **whole}
    texts = [json.dumps(value).encode() for value in (row.__array_interface__, config)]
    leading = (library.XGBoosterPredictFromDense, booster.handle, proxy, *texts, row)
    KEPT_ALIVE.append(booster)
    return row_loop(case, "xgboost_rows", case.matrix.astype(np.float32), *leading)


def xgboost_batch(case: Case) -> Score:
    """XGBoost in place, which neither builds a DMatrix nor caches results."""
    booster, rows = xgboost_booster(case), case.matrix.astype(np.float32)
    predict = partial(booster.inplace_predict, validate_features=False)
    return lambda count: np.reshape(predict(rows[:count]), (count, -1))[:, 0]


def sklearn_batch(case: Case) -> Score:
    """The estimator on a data frame, which is already of float32 for a bare forest."""
    model = unpickled(case.model)
    rows = case.frame if case.workload.data == "named" else case.frame.astype(np.float32)
    return lambda count: np.asarray(model.predict(rows.head(count)))


def xgboost_shap(case: Case) -> Score:
    """XGBoost's exact contributions, with the bias last."""
    booster = xgboost_booster(case)
    matrix = cache(lambda count: xgboost.DMatrix(case.matrix[:count], feature_names=FEATURES))
    return lambda count: np.asarray(booster.predict(matrix(count), pred_contribs=True))


def catboost_batch(case: Case) -> Score:
    """CatBoost on a pool that is built once, outside the best pass."""
    model = catboost.CatBoostRegressor().load_model(str(case.model.with_suffix(".cbm")))
    columns = np.asfortranarray(case.matrix, np.float32)
    pool = cache(lambda count: catboost.Pool(np.asfortranarray(columns[:count]), thread_count=1))
    return lambda count: np.asarray(model.predict(pool(count), thread_count=1))


def catboost_exported(case: Case) -> Score:
    """The function that CatBoost exports as C++."""
    library = ctypes.CDLL(str(prebuilt.catboost_library(case.model.with_suffix(".cbm"))))
    rows = case.matrix.astype(np.float32)

    def score(count: int) -> Array:
        scores = np.zeros(count)
        succeed(library.catboost_rows, len(FEATURES), rows, scores, count)
        return scores

    return score


def tl2cgen_inputs(case: Case) -> tuple[Path, Array]:
    """The compiled library, and the rows in float32."""

    def sample() -> Array:
        others = case.workload.rows(case.folder, BRANCH_HINT_ROWS, from_end=True)
        return np.ascontiguousarray(others.drop(columns=TARGET, errors="ignore"), np.float32)

    return prebuilt.tl2cgen_library(case.model, sample), case.matrix.astype(np.float32)


def tl2cgen_row(case: Case) -> Score:
    """The generated `predict` function itself."""
    library, rows = tl2cgen_inputs(case)
    rows.view(f"i{rows.itemsize}")[np.isnan(rows)] = -1  # Its mark for a missing value.
    return row_loop(case, "tl2cgen_rows", rows, ctypes.CDLL(str(library)).predict, rows.itemsize)


def tl2cgen_batch(case: Case) -> Score:
    """TL2cgen's runtime, on a matrix that is built once, outside the best pass."""
    library, rows = tl2cgen_inputs(case)
    predictor = tl2cgen.Predictor(library, nthread=1)
    matrix = cache(lambda count: tl2cgen.DMatrix(rows[:count], dtype=rows.dtype.name))
    return lambda count: np.asarray(predictor.predict(matrix(count)))


@cache
def lleaves_model(path: Path, trees_per_block: int) -> Any:
    """A compiled model, kept for the whole run because it owns its machine code."""
    model = lleaves.Model(str(path))
    code = prebuilt.lleaves_object(path, trees_per_block)
    model.compile(code, fcodemodel="small")
    return model


def lleaves_row(case: Case) -> Score:
    """The compiled function itself."""
    entry = lleaves_model(case.model, LLEAVES_ROW_BLOCK)._c_entry_func
    return row_loop(case, "lleaves_rows", case.matrix, entry)


def lleaves_batch(case: Case) -> Score:
    """lleaves on a whole matrix."""
    model = lleaves_model(case.model, LLEAVES_BATCH_BLOCK)
    return lambda count: np.asarray(model.predict(case.matrix[:count], n_jobs=1))


def onnx_session(case: Case) -> Any:
    """A session on one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(prebuilt.onnx_model(case.workload, case.folder), options)


def onnx_batch(case: Case) -> Score:
    """ONNX Runtime on a whole matrix."""
    session, rows = onnx_session(case), case.matrix.astype(np.float32)
    return lambda count: np.asarray(session.run(None, {"features": rows[:count]})[0])


def onnx_function(name: str) -> Any:
    """A function of ONNX Runtime's C interface, a table that only ever grows at its end."""
    places = {"CreateEnv": 3, "CreateSession": 7, "Run": 9, "CreateSessionOptions": 10}
    places |= {"SetIntraOpNumThreads": 24, "CreateTensor": 49, "CreateCpuMemoryInfo": 69}
    (path,) = Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*")
    get_base = ctypes.CDLL(str(path)).OrtGetApiBase
    table = ctypes.POINTER(c_void_p)
    get_base.restype = table
    api = ctypes.CFUNCTYPE(table, ctypes.c_uint32)(get_base()[0])(1)
    return ctypes.CFUNCTYPE(c_void_p)(api[places[name]])


def onnx_create(name: str, *arguments: Any) -> c_void_p:
    """Call a constructor of the C interface."""
    made = c_void_p()
    succeed(onnx_function(name), *arguments, byref(made))
    return made


def onnx_row(case: Case) -> Score:
    """`Run` of the C interface, with input and output tensors that are made once."""
    errors_only, float32 = 3, 1
    environment = onnx_create("CreateEnv", errors_only, b"bench")
    options = onnx_create("CreateSessionOptions")
    succeed(onnx_function("SetIntraOpNumThreads"), options, 1)
    graph = bytes(prebuilt.onnx_model(case.workload, case.folder))
    session = onnx_create("CreateSession", environment, graph, options)
    memory = onnx_create("CreateCpuMemoryInfo", 0, 0)

    def tensor(buffer: Array) -> c_void_p:
        shape = (np.array(buffer.shape, np.int64), c_size_t(buffer.ndim))
        return onnx_create("CreateTensor", memory, buffer, c_size_t(buffer.nbytes), *shape, float32)

    by_catboost = case.workload.trainer == "catboost"
    output = b"predictions" if by_catboost else b"variable"
    row, score = np.zeros((1, len(FEATURES)), np.float32), np.zeros((1, 1), np.float32)
    leading = (onnx_function("Run"), session, b"features", tensor(row), output, tensor(score))
    return row_loop(case, "onnx_rows", case.matrix.astype(np.float32), *leading, row, score)


def peers(case: Case) -> list[Peer]:
    """Every native peer that reads this workload's model."""
    trainer = case.workload.trainer
    if trainer == "h2o":
        return []
    found: list[Peer] = []

    def add(level: str, name: str, call: str, within: float, load: Callable[[Case], Score]) -> None:
        if level != "row" or case.workload.name in ROW_WORKLOADS:
            found.append(Peer(level, name, call, within, lambda: nullcontext(clocked(load(case)))))

    if trainer == "sklearn":
        add("batch", "scikit-learn", "`predict`", FLOAT64, sklearn_batch)
        return found
    if trainer == "xgboost":
        add("row", "XGBoost", "`XGBoosterPredictFromDense` from C", FLOAT32, xgboost_row)
        add("batch", "XGBoost", "`inplace_predict`", FLOAT32, xgboost_batch)
        add("shap", "XGBoost", "`pred_contribs`", FLOAT32, xgboost_shap)
    elif trainer == "lightgbm":
        add("row", "LightGBM", "`PredictForMatSingleRowFast` from C", FLOAT64, lightgbm_row)
        add("batch", "LightGBM", "`predict`", FLOAT64, lightgbm_batch)
        add("row", "lleaves", "compiled function from C", FLOAT64, lleaves_row)
        add("batch", "lleaves", "`predict`", FLOAT64, lleaves_batch)
    else:
        add("row", "CatBoost, exported C++", "`ApplyCatboostModel`", FLOAT32, catboost_exported)
        add("batch", "CatBoost", "`predict` on a ready `Pool`", FLOAT64, catboost_batch)
    if case.workload.classes:
        return found
    if case.workload.name in TL2CGEN_WORKLOADS:
        within = REORDERED_FLOAT32
        add("row", "TL2cgen", "generated `predict` from C", within, tl2cgen_row)
        add("batch", "TL2cgen", "`Predictor.predict` on a ready matrix", within, tl2cgen_batch)
    if case.workload.name in YGGDRASIL_WORKLOADS:
        add(
            "batch",
            "Yggdrasil DF",
            "`predict` on a ready data set",
            REORDERED_FLOAT32,
            yggdrasil.batch,
        )
    add("row", "ONNX Runtime", "`Run` from C", REORDERED_FLOAT32, onnx_row)
    # ONNX's converters turn a category split into a chain of comparisons, which is far slower,
    # and oneDAL's refuse one.
    if case.workload.data != "made_up":
        add("batch", "ONNX Runtime", "`run`", REORDERED_FLOAT32, onnx_batch)
        add("batch", "oneDAL", "`predict`", REORDERED_FLOAT32, onedal_peer.batch)
    return found
