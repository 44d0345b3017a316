from hypothesis import strategies as st

from jaxcure.kernels import (
    CP,
    CW,
    IOU,
    RW,
    SE,
    WN,
    C,
    Cos,
    Lin,
    Matern12,
    Matern32,
    Matern52,
    Per,
    PowExp,
)

positive = st.floats(0.3, 3.0)
place = st.floats(-1.0, 1.0)

atoms = st.one_of(
    *(st.builds(kind, scale=positive) for kind in (WN, C)),
    *(
        st.builds(kind, lengthscale=positive, scale=positive)
        for kind in (SE, Matern12, Matern32, Matern52)
    ),
    st.builds(Lin, location=place, scale=positive),
    st.builds(IOU, positive, place, scale=positive),
    st.builds(RW, origin=place, scale=positive),
    st.builds(Per, period=positive, lengthscale=positive, scale=positive),
    st.builds(Cos, period=positive),
    st.builds(PowExp, lengthscale=positive, exponent=st.floats(0.5, 2.0)),
)


def _combine(parts):
    return st.one_of(
        st.builds(lambda a, b: a + b, parts, parts),
        st.builds(lambda a, b: a * b, parts, parts),
        st.builds(CP, parts, parts, location=place, steepness=positive),
        st.builds(CW, parts, parts, location=place, steepness=positive, width=positive),
    )


kernels = _combine(st.recursive(atoms, _combine, max_leaves=3))
