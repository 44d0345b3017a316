import numpy as np
import pytest
from hypothesis import given

from jaxcure import InputError
from jaxcure.gp import OnHost
from jaxcure.kernels import (
    SE,
    Atom,
    Lin,
    Per,
    Product,
    Sum,
    expand,
    normal_form,
    parameter_count,
    parse,
    simplify,
)
from jaxcure.kernels.algebra import signature, term_count, terms
from jaxcure.kernels.units import amplify, stretch
from tests.kernels.strategies import kernels

X = np.array([-1.3, -0.2, 0.1, 0.1, 0.8, 2.0])


@given(kernels)
def test_text_round_trips(kernel):
    assert parse(str(kernel)) == kernel
    assert parse(str(kernel.freeze())) == kernel.freeze()


@given(kernels)
def test_rewriting_keeps_the_covariance(kernel):
    for rewrite in (simplify, expand, normal_form):
        np.testing.assert_allclose(
            OnHost(rewrite(kernel)).gram(X), OnHost(kernel).gram(X), atol=1e-9
        )
    factors = [f for term in Sum.split(normal_form(kernel)) for f in Product.split(term)]
    assert all(isinstance(factor, Atom) for factor in factors)
    assert term_count(kernel) == len(terms(kernel))


@given(kernels)
def test_units_can_be_changed(kernel):
    converted = amplify(stretch(kernel, [7.0], [100.0]), 3.0)
    np.testing.assert_allclose(
        OnHost(converted).gram(7 * X + 100), 9 * OnHost(kernel).gram(X), atol=1e-8
    )


def test_the_talks_worked_example():
    simplified = normal_form(parse("SE × (WN × Lin + CP(C, Per))"))
    assert simplified.structure == "WN * Lin + SE * Before + SE * Per * After"


@pytest.mark.parametrize(
    ("text", "simple"),
    [
        ("SE * SE", "SE"),
        ("WN * Per * WN", "WN"),
        ("C * Lin", "Lin"),
        ("C + WN + C + WN", "C + WN"),
        ("SE * SE(column=1)", "SE * SE(column=1)"),
    ],
)
def test_simplification_rules(text, simple):
    assert simplify(parse(text)).structure == simple


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("SE + LIN + WN*LIN + SE*PER*LIN", 11),
        ("LIN*(C + PER*(WN + SE))*(C + SE)", 9),
        ("SE + (WN + C + SE)*CW(LIN, C)", 11),
        ("Per(period=fixed(12)) * SE(scale=fixed(2))", 3),
    ],
)
def test_parameters_are_counted_as_published(text, count):
    assert parameter_count(parse(text)) == count


def test_signature_ignores_order_and_values():
    assert signature(Lin() + SE(2.0) * Per()) == signature(Per(3.0) * SE() + Lin())
    assert signature(parse("CP(SE, C)")) != signature(parse("CP(C, SE)"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SE +", "cannot read"),
        ("Gauss", "unknown kernel"),
        ("__import__('os').getcwd()", "only named kernels"),
        ("SE(period=2)", "not period"),
        ("SE(lengthscale=-1)", "positive"),
        ("SE(lengthscale=x)", "number"),
        ("PowExp(exponent=3)", "at most 2"),
        ("CP(SE)", "2 kernels"),
        ("CP(C, " * 90 + "C" + ")" * 90, "nested"),
        ("SE + " * 100_000 + "SE", "longer"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_text_names_its_fault(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)
