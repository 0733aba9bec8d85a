"""`DataFrame.eval`, for arithmetic and comparisons of columns."""

from __future__ import annotations

import ast
import operator
from typing import Any

import numpy as np

from .tape import unknown

OPERATORS = {"Add": "add", "Sub": "sub", "Mult": "mul", "Div": "truediv", "FloorDiv": "floordiv"}
OPERATORS |= {"Mod": "mod", "Pow": "pow", "USub": "neg", "Not": "invert", "Invert": "invert"}
OPERATORS |= {"Eq": "eq", "NotEq": "ne", "Lt": "lt", "LtE": "le", "Gt": "gt", "GtE": "ge"}
OPERATORS |= {"And": "and_", "Or": "or_"}


def evaluate(frame: Any, source: str) -> Any:
    """A column for an expression, or a frame for assignments."""
    if "@" in source or "`" in source:
        unknown("eval with @ or backticks")
    # To pandas, & and | bind as loosely as the words do.
    lines = [it.strip() for it in source.replace("&", " and ").replace("|", " or ").splitlines()]
    frame = frame.copy()
    for statement in ast.parse("\n".join(lines)).body:
        if isinstance(statement, ast.Expr):
            return _value(frame, statement.value)
        if not isinstance(statement, ast.Assign):
            unknown("this statement in eval")
        frame[ast.unparse(statement.targets[0])] = _value(frame, statement.value)
    return frame


def _value(frame: Any, tree: Any) -> Any:
    def call(op: Any, *operands: Any) -> Any:
        name = OPERATORS.get(type(op).__name__) or unknown("this operator in eval")
        return getattr(operator, name)(*(_value(frame, it) for it in operands))

    if isinstance(tree, (ast.Name, ast.Constant)):
        return frame[tree.id] if isinstance(tree, ast.Name) else tree.value
    if isinstance(tree, ast.BinOp):
        return call(tree.op, tree.left, tree.right)
    if isinstance(tree, ast.UnaryOp):
        return call(tree.op, tree.operand)
    if isinstance(tree, ast.Compare) and len(tree.ops) == 1:
        return call(tree.ops[0], tree.left, tree.comparators[0])
    if isinstance(tree, ast.BoolOp):
        *others, last = tree.values
        return call(tree.op, ast.BoolOp(tree.op, others) if others[1:] else others[0], last)
    if isinstance(tree, ast.Call) and isinstance(tree.func, ast.Name):
        return getattr(np, tree.func.id)(*(_value(frame, it) for it in tree.args))
    unknown("this expression in eval")
