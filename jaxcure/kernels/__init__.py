"""The language of kernels: atoms, `+`, `*` and changes."""

from jaxcure.kernels.algebra import expand, normal_form, parameter_count, simplify, terms
from jaxcure.kernels.atoms import (
    IOU,
    RW,
    SE,
    WN,
    C,
    Cat,
    Cos,
    Cyclic,
    Lin,
    Local,
    Matern12,
    Matern32,
    Matern52,
    Per,
    PowExp,
)
from jaxcure.kernels.base import Atom, Kernel, Product, Separable, Stationary, Sum
from jaxcure.kernels.changes import CP, CW, Change, Gate
from jaxcure.kernels.parameters import Role, parameter
from jaxcure.kernels.parser import parse

__all__ = [
    "CP",
    "CW",
    "IOU",
    "RW",
    "SE",
    "WN",
    "Atom",
    "C",
    "Cat",
    "Change",
    "Cos",
    "Cyclic",
    "Gate",
    "Kernel",
    "Lin",
    "Local",
    "Matern12",
    "Matern32",
    "Matern52",
    "Per",
    "PowExp",
    "Product",
    "Role",
    "Separable",
    "Stationary",
    "Sum",
    "expand",
    "normal_form",
    "parameter",
    "parameter_count",
    "parse",
    "simplify",
    "terms",
]
