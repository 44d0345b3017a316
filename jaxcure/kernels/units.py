"""The same kernel in other units."""

from jaxcure.kernels.base import Atom, Kernel, Product
from jaxcure.kernels.parameters import Role

_POWER_OF_X = {
    Role.LENGTH: 1,
    Role.PERIOD: 1,
    Role.WIDTH: 1,
    Role.LOCATION: 1,
    Role.CHANGE: 1,
    Role.STEEPNESS: -1,
}


def amplify(kernel: Kernel, factor: float) -> Kernel:
    """The kernel of `factor` times the function."""
    if isinstance(kernel, Atom):
        return kernel.replace(scale=kernel.scale * factor)
    if isinstance(kernel, Product):
        return Product.of([amplify(kernel.operands[0], factor), *kernel.operands[1:]])
    return kernel.with_children([amplify(child, factor) for child in kernel.children])


def stretch(kernel: Kernel, factors: list[float], offsets: list[float]) -> Kernel:
    """The kernel of the same function, once each input column x becomes factor·x + offset."""
    values = []
    for owner, _, role, value, _ in kernel.parameters():
        power: float = _POWER_OF_X.get(role, 0)
        if role is Role.SCALE and isinstance(owner, Atom):
            power = -owner.x_degree
        offset = 0.0 if role.is_positive else offsets[owner.column]
        values.append(float(value * factors[owner.column] ** power + offset))
    return kernel.with_values(values)
