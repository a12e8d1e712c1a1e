"""Strategies that damage a sound input a little, which gets further into a parser than noise does."""

import copy

from hypothesis import strategies as st

# Any that UTF-8 can encode. Hypothesis's own default is the same, but takes seconds to work out.
CHARACTERS = st.characters(exclude_categories=["Cs"])
ODD = [
    None,
    True,
    -1,
    0,
    1.5,
    10**30,
    1e308,
    "",
    " ",
    "\0",
    "1",
    "x" * 300,
    "=1",
    "é",
    "../x",
    [],
    [[]],
    [0],
    {},
    {"": {}},
]
_PIECES = [
    b"",
    b"\0",
    b"\xff",
    b"\n",
    b"\r",
    b",",
    b'"',
    b"-",
    b"9" * 30,
    b"1e999",
    b"nan",
    b"[",
    b"{",
    b"\xc2\xb2",
    b"*a",
    b" ",
]


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@st.composite
def reshaped(draw, sound, odd=ODD):
    """Nested data with some parts dropped, replaced, or taken from elsewhere in it."""
    value = copy.deepcopy(sound)
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(value))):
            break
        (parent, key), (donor, other) = (places[draw(st.integers(0, len(places) - 1))] for _ in range(2))
        if (how := draw(st.integers(0, 5))) == 0:
            del parent[key]
        else:
            parent[key] = copy.deepcopy(donor[other] if how == 1 else draw(st.sampled_from(odd)))
    return value


@st.composite
def scratched(draw, sound):
    """Bytes with some stretches cut, replaced or repeated."""
    data = sound
    for _ in range(draw(st.integers(1, 3))):
        start, length = draw(st.integers(0, len(data))), draw(st.sampled_from([0, 1, 1, 2, 5, 40]))
        piece = draw(st.sampled_from([*_PIECES, data[start : start + length] * 2]))
        data = data[:start] + piece + data[start + length :]
    return data
