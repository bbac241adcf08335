"""Compares translated arithmetic on random numbers with Python's decimal module."""

import operator
import random
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path

import pytest

from translation.translator import Translator

# Each operator's exact function, and the documented scale of its result.
OPERATORS: dict[str, tuple[Callable[[Decimal, Decimal], Decimal], Callable[[int, int], int]]] = {
    "+": (operator.add, max),
    "-": (operator.sub, max),
    "%": (operator.mod, max),
    "*": (operator.mul, lambda left, right: min(left + right, max(left, right, 12))),
    "/": (operator.truediv, lambda left, _: max(left, min(left + 6, 12))),
}
TYPES = [(2, 0), (9, 0), (38, 0), (4, 4), (10, 2), (18, 9), (38, 9), (38, 18)]


def generate_number(generator: random.Random, precision: int, scale: int) -> Decimal:
    # Powers of 2 and 5 make many quotients and products fall exactly between two results.
    digits = generator.choice(
        [
            2 ** generator.randrange(40),
            5 ** generator.randrange(20),
            generator.randrange(10 ** generator.randint(1, scale + 9)),
        ]
    )
    magnitude = digits % 10 ** min(precision, scale + 9) or 1
    return Decimal(generator.choice([-1, 1]) * magnitude).scaleb(-scale)


@pytest.mark.parametrize("symbol", OPERATORS)
def test_result_is_exact_at_the_documented_scale(symbol: str, translator_program: Path) -> None:
    compute_result, get_scale = OPERATORS[symbol]
    generator = random.Random(symbol)
    with Translator(translator_program) as translator, localcontext(prec=100):
        for left_type, right_type in [generator.choices(TYPES, k=2) for _ in range(16)]:
            unit = Decimal(1).scaleb(-get_scale(left_type[1], right_type[1]))
            rows, expected = [], []
            for index in range(40):
                left = generate_number(generator, *left_type)
                right = generate_number(generator, *right_type)
                result = compute_result(left, right).quantize(unit, ROUND_HALF_UP)
                if len(result.as_tuple().digits) < 38:
                    rows.append(f"({index}, '{left:f}', '{right:f}')")
                    expected.append([f"{result + 0:f}"])
            actual = translator.execute_query(
                f"select column2::number{left_type} {symbol} column3::number{right_type} "
                f"from values {', '.join(rows)} order by column1"
            )
            assert actual.rows == expected, (left_type, right_type)
