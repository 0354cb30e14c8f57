"""Python and JSON literals inside a cell or a response. No code is executed."""

from typing import Any
lazy import ast
lazy import warnings

_CONSTANTS = {"true": True, "false": False, "null": None, "nan": float("nan"), "NaN": float("nan")}
_MAX_INTEGER_BITS = 1000  # a longer hexadecimal literal may have too many digits to be printed


class RepeatedKeys(dict[Any, Any]):
    """An object in which some key occurs twice. `items` has every member."""

    def __init__(self, members: list[tuple[Any, Any]]) -> None:
        super().__init__(members)
        self._members = members

    def items(self) -> Any:
        """Return each key with each of its values."""
        return self._members


def build_object(members: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Return the object with these `members`, without losing those of a repeated key."""
    value = dict(members)
    return value if len(value) == len(members) else RepeatedKeys(members)


def parse_literal(text: str) -> Any:
    """Return the value of the literal `text`, or None if it is invalid."""
    try:
        with warnings.catch_warnings(action="ignore"):  # invalid escape sequences
            return _evaluate(ast.parse(text.strip(), mode="eval").body)
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        return None


def _evaluate(node: ast.expr | None) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return list(map(_evaluate, items))
        case ast.Dict(keys, values):
            return build_object(list(zip(map(_evaluate, keys), map(_evaluate, values), strict=True)))
        case ast.Call(ast.Attribute(ast.Name("np" | "numpy")), [argument], []):  # a scalar, such as np.float32(0.5)
            return _evaluate(argument)
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.Constant(value) if not isinstance(value, int) or value.bit_length() <= _MAX_INTEGER_BITS:
            return value
        case ast.UnaryOp(ast.USub(), operand):
            return -_evaluate(operand)
    raise ValueError("the node is not a literal")
