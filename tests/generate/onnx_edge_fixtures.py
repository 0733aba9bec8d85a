"""Comparisons at infinities, NaN, both zeros and large integers. The answers are ONNX Runtime's."""

from itertools import product
from typing import Any

import numpy as np
import onnx
import pandas as pd
from onnx import TensorProto, helper, numpy_helper
from recipes import Maker, main, recipe

COMPARISONS = ["Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal"]


class Graph:
    """Nodes on the inputs `a` and `b`. Each answer that it is asked for is one bit of the score."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.nodes: list[onnx.NodeProto] = []
        self.bits: list[str] = []

    def node(self, operator: str, *inputs: str | float, **attributes: Any) -> str:
        names = [it if isinstance(it, str) else self.constant(it, self.dtype) for it in inputs]
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: Any, dtype: Any) -> str:
        return self.node("Constant", value=numpy_helper.from_array(np.array(value, dtype)))

    def ask(self, operator: str, *inputs: str | float, **attributes: Any) -> None:
        answer = self.node(operator, *inputs, **attributes)
        self.bits.append(self.node("Cast", answer, to=TensorProto.DOUBLE))

    def write(self, it: Maker, pairs: list[tuple[Any, Any]]) -> None:
        assert len(self.bits) < 38, "the tolerance would hide a bit"
        weights = self.constant(2.0 ** np.arange(len(self.bits))[:, None], np.float64)
        score = self.node("MatMul", self.node("Concat", *self.bits, axis=1), weights)
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(self.dtype))
        inputs = [helper.make_tensor_value_info(name, kind, [None, 1]) for name in "ab"]
        outputs = [helper.make_tensor_value_info(score, TensorProto.DOUBLE, [None, 1])]
        graph = helper.make_graph(self.nodes, "edges", inputs, outputs)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("ai.onnx.ml", 4)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), it.path("onnx"))
        rows = pd.DataFrame(pairs, columns=["a", "b"], dtype=self.dtype)
        session = it.library.InferenceSession(it.path("onnx"))
        (scores,) = session.run(None, {name: rows[[name]].to_numpy() for name in rows})
        fixture = it.fixture("onnx", tolerance=1e-12)
        fixture.format = "onnx"
        fixture.write_expected(scores)
        fixture.write_rows(rows)


def _fractions(it: Maker, dtype: Any) -> None:
    graph = Graph(dtype)
    others: list[str | float] = ["b", np.inf, -np.inf, np.nan, -0.0]
    for operator, other in product(COMPARISONS, others):
        graph.ask(operator, "a", other)
    for operator in COMPARISONS[:4]:
        graph.ask(operator, np.inf, "a")
    graph.ask("Greater", graph.node("Where", graph.node("Equal", "a", np.inf), 0.0, "a"), 0.5)
    for operator in ("Add", "Sub"):  # The sign of a zero shows in its reciprocal.
        graph.ask("Less", graph.node("Div", 1.0, graph.node(operator, "a", "b")), 0.0)
    graph.ask("Equal", graph.node("Clip", "a", -1.0), np.inf)
    graph.ask("Equal", graph.node("Pow", "a", 0.0), 1.0)
    graph.ask("Equal", graph.node("Pow", "a", 0.5), np.inf)
    values = [-np.inf, -1.5, -0.0, 0.0, 1.5, np.inf, np.nan]
    graph.write(it, list(product(values, values)))


@recipe("onnxruntime", "1")
def onnxpipe_edges_float(it: Maker, _: pd.DataFrame) -> None:
    _fractions(it, np.float32)


@recipe("onnxruntime", "1")
def onnxpipe_edges_double(it: Maker, _: pd.DataFrame) -> None:
    _fractions(it, np.float64)


@recipe("onnxruntime", "1")
def onnxpipe_edges_integer(it: Maker, _: pd.DataFrame) -> None:
    graph = Graph(np.int64)
    others: list[str | float] = ["b", 0, 2**53 + 1]
    for operator, other in product(COMPARISONS, others):
        graph.ask(operator, "a", other)
    negated = graph.node("Cast", graph.node("Neg", "a"), to=TensorProto.FLOAT)
    graph.ask("Less", graph.node("Reciprocal", negated), graph.constant(0, np.float32))
    short = graph.node("Cast", "b", to=TensorProto.INT32)
    graph.ask("Less", graph.node("Mul", short, short), graph.constant(5, np.int32))
    other = numpy_helper.from_array(np.array([7], np.int64))
    lists = {"keys_int64s": [2], "values_int64s": [1], "default_tensor": other}
    graph.ask("Equal", graph.node("LabelEncoder", "a", domain="ai.onnx.ml", **lists), 7)
    graph.write(it, list(product([-3, 0, 2, 2**24 + 1], [-3, 0, 2, 46340])))


if __name__ == "__main__":
    main()
