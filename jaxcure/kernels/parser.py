"""Reading a kernel from text, such as `Lin + SE * Per(period=12) + WN`. Nothing is executed."""

import ast
import inspect
import math
from collections.abc import Iterator
from typing import Any

from jaxcure.data.limits import MAX_KERNEL_DEPTH, MAX_KERNEL_LENGTH
from jaxcure.errors import InputError
from jaxcure.kernels.base import Kernel, Node, Product, Sum
from jaxcure.kernels.changes import Change
from jaxcure.kernels.parameters import Role, roles_of


def parse(text: str) -> Kernel:
    """The inverse of `str(kernel)`. Write `fixed(12)` for a frozen value."""
    if len(text) > MAX_KERNEL_LENGTH:
        raise InputError(f"the kernel is longer than the limit of {MAX_KERNEL_LENGTH} characters")
    try:
        tree = ast.parse(" ".join(text.replace("×", "*").split()), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"cannot read the kernel: {getattr(error, 'msg', error)}") from error
    return _kernel(tree.body, depth=1)


def _kernel(node: ast.expr, depth: int) -> Kernel:
    if depth > MAX_KERNEL_DEPTH:
        raise InputError(f"the kernel is nested beyond the limit of {MAX_KERNEL_DEPTH} levels")
    match node:
        case ast.BinOp(op=ast.Add() | ast.Mult() as operator):
            operands = []
            while isinstance(node, ast.BinOp) and isinstance(node.op, type(operator)):
                operands.append(node.right)
                node = node.left
            combine = Sum if isinstance(operator, ast.Add) else Product
            return combine.of(_kernel(each, depth + 1) for each in [node, *reversed(operands)])
        case ast.Name(id=name):
            return _build(name, [], [])
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords):
            return _build(name, [_kernel(each, depth + 1) for each in arguments], keywords)
    raise InputError("a kernel holds only named kernels, + and *; write numbers as SE(scale=2)")


def _build(name: str, children: list[Kernel], keywords: list[ast.keyword]) -> Kernel:
    kinds = {kind.__name__.lower(): kind for kind in _concrete_kinds(Node)}
    if name.lower() not in kinds:
        known = ", ".join(sorted(kind.__name__ for kind in kinds.values()))
        raise InputError(f"unknown kernel {name!r}; the kernels are {known}")
    kind: Any = kinds[name.lower()]
    expected = 2 if issubclass(kind, Change) else 0
    if len(children) != expected:
        raise InputError(f"{name} takes {expected} kernels, not {len(children)}")

    roles, values, frozen, column = roles_of(kind), {}, set(), 0
    for keyword in keywords:
        match keyword.arg, keyword.value:
            case "column", ast.Constant(value=int(position)):
                column = position
            case str(key), ast.Call(func=ast.Name(id="fixed"), args=[number]) if key in roles:
                values[key] = _number(number, f"{name}'s {key}", roles[key])
                frozen.add(key)
            case str(key), number if key in roles:
                values[key] = _number(number, f"{name}'s {key}", roles[key])
            case key, _:
                raise InputError(f"{name} takes {', '.join(roles)} and a column number, not {key}")
    return kind(*children, column=column, frozen=frozenset(frozen), **values)


def _number(node: ast.expr, what: str, role: Role) -> float:
    try:
        value = float(ast.literal_eval(node))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"{what} must be a number") from error
    check_value(value, what, role)
    return value


def check_value(value: float, what: str, role: Role) -> None:
    """Refuse a value for which the kernel is not a covariance."""
    if not math.isfinite(value) or (role.is_positive and value <= 0):
        wanted = "positive" if role.is_positive else "finite"
        raise InputError(f"{what} must be {wanted}, not {value}")
    if role is Role.EXPONENT and value > 2:
        raise InputError(f"{what} must be at most 2, not {value}")


def _concrete_kinds(base: type[Node]) -> Iterator[type[Node]]:
    """Every kernel class that has been defined, users' own among them."""
    for kind in base.__subclasses__():
        if not inspect.isabstract(kind) and kind is not Change:
            yield kind
        yield from _concrete_kinds(kind)
