"""The Jinja environment. Everything that a template prints is escaped unless it says otherwise."""

import math
import platform
from functools import cache
from importlib.metadata import version
from typing import Any

import jinja2

import jaxcure
from jaxcure.data.printable import plain
from jaxcure.report.methods import method_idea, method_title
from jaxcure.statistician.inputs.axes import significant


def render(template: str, **values: Any) -> str:
    return plain(_environment().get_template(template).render(**values))


def fixed(number: float, precision: float) -> str:
    """With the decimals that show two digits of `precision`, so that a column lines up."""
    if not 1e-7 < precision < 1e12:
        return f"{number:.6g}"
    return f"{number:z,.{max(0, 1 - math.floor(math.log10(precision)))}f}"


def percent(share: float, decimals: int = 0) -> str:
    """Never rounded to a certainty that it is not."""
    step = 10.0**-decimals / 100
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{decimals}%}"
    return f"<{step:.{decimals}%}" if 0 < share <= step / 2 else f"{share:z.{decimals}%}"


def p_value(p: float, equals: bool = False) -> str:
    return "< 0.001" if p < 0.001 else "= " * equals + f"{p:.{3 if p < 0.1 else 2}f}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("jaxcure.report"),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        method_title=method_title,
        method_idea=method_idea,
        number=significant,
        fixed=fixed,
        percent=percent,
        p_value=p_value,
        whole="{:,}".format,
    )
    environment.globals["versions"] = _versions
    return environment


def _versions() -> str:
    libraries = (f"{name} {version(name)}" for name in ("jax", "numpy", "matplotlib"))
    return ", ".join(
        [f"jaxcure {jaxcure.__version__}", f"Python {platform.python_version()}", *libraries]
    )
