#!/usr/bin/env python3
"""Derives the polynomials and long constants of the maths functions. Needs mpmath.

    ./fit.py > fitted.cl

Each polynomial is the least-squares fit at Chebyshev nodes, which is close to the minimax one, of
the lowest degree that meets its tolerance. Coefficients are rounded from the lowest up, and the
rest fitted again after each.
"""

from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp, mpf

mp.prec = 400
NODES = 200

Function = Callable[[mpf], mpf]


@dataclass
class Format:
    name: str
    bits: int
    precision: int
    suffix: str

    def round(self, value: mpf, spare_bits: int = 0) -> mpf:
        with mp.workprec(self.precision - spare_bits):
            return +value

    def literal(self, value: mpf) -> str:
        digits, exponent = float(value).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


@dataclass
class Polynomial:
    name: str
    meaning: str
    low: mpf
    high: mpf
    target: Function
    weight: Function  # Turns an error in the polynomial into a relative error in the result.
    tolerance: float = 0.25  # In units of 2^-precision.


def of_root(function: Function) -> Function:
    """For a polynomial in z = x^2."""
    return lambda z: function(mp.sqrt(z))


def odd(name: str, function: Function, high: float, tolerance: float = 0.25) -> Polynomial:
    return Polynomial(name, f"{name}(x) = x + x^3 p(x^2)", 0, mpf(high) ** 2,
                      of_root(lambda x: (function(x) - x) / x**3),
                      of_root(lambda x: x**3 / function(x)), tolerance)


def stirling(x: mpf) -> mpf:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def scaled_erfc(x: mpf) -> mpf:
    return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x)


def from_ratio(t: mpf) -> mpf:
    return 3 * (1 + t) / (1 - t)


def quick_polynomials() -> list[Polynomial]:
    """For the native_ functions."""
    return [
        Polynomial("quick_exp2", "exp2(x) = 1 + x p(x)", 0, 1,
                   lambda x: (2**x - 1) / x, lambda x: x / 2**x, 2.5),
        Polynomial("quick_log2", "log2(1 + x) = x p(x)", mp.sqrt(0.5) - 1, mp.sqrt(2) - 1,
                   lambda x: mp.log(1 + x, 2) / x, lambda x: x, 2),
        Polynomial("quick_sin", "sin(x) = x + x^3 p(x^2)", 0, 1.58**2,
                   of_root(lambda x: (mp.sin(x) - x) / x**3), of_root(lambda x: x**3), 32),
    ]


def polynomials(fmt: Format) -> list[Polynomial]:
    erf_end, erfc_end = (4, 11) if fmt.bits == 32 else (6, 28)
    return [
        Polynomial("exp", "exp(x) = 1 + x + x^2 p(x)", -0.35, 0.35,
                   lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x), 0.4),
        Polynomial("log", "log(1 + x) = x + x^2 p(x)", mp.sqrt(0.5) - 1, mp.sqrt(2) - 1,
                   lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x), 0.7),
        Polynomial("atanh", "2 atanh(x) = 2 x + 2/3 x^3 + x^5 p(x^2)", 0, 0.0295,
                   of_root(lambda x: 2 * (mp.atanh(x) - x - x**3 / 3) / x**5),
                   lambda z: z**2 / 2, 2.0**-11),
        odd("sin", mp.sin, 0.81),
        Polynomial("cos", "cos(x) = 1 + x^2 p(x^2)", 0, 0.81**2,
                   of_root(lambda x: (mp.cos(x) - 1) / x**2), of_root(lambda x: x**2 / mp.cos(x))),
        odd("asin", mp.asin, 0.5),
        odd("atan", mp.atan, 1, 0.5),
        odd("sinh", mp.sinh, 1),
        Polynomial("erf", "erf(x) = x + x p(x^2)", 0, 1,
                   of_root(lambda x: mp.erf(x) / x - 1), of_root(lambda x: x / mp.erf(x)), 1),
        Polynomial("erf_tail", "erf(1 + x) = 1 - exp(p(x))", 0, erf_end - 1,
                   lambda x: mp.log(mp.erfc(1 + x)), lambda x: mp.erfc(1 + x), 1),
        Polynomial("erfc", "erfc(x) = exp(-x^2) p((x - 3) / (x + 3)) / (1 + 2 x)",
                   -1, mpf(erfc_end - 3) / (erfc_end + 3),
                   lambda t: scaled_erfc(from_ratio(t)), lambda t: 1, 1),
        Polynomial("stirling", "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + p(1 / x^2) / x",
                   0, mpf(1) / 64, of_root(lambda y: stirling(1 / y) / y), mp.sqrt, 2.0**-6),
    ]


def fit(polynomial: Polynomial, fmt: Format) -> list[mpf]:
    low, high = mpf(polynomial.low), mpf(polynomial.high)
    nodes = [(low + high + (high - low) * mp.cospi((k + 0.5) / mpf(NODES))) / 2 for k in range(NODES)]
    samples = [(x, polynomial.target(x), polynomial.weight(x)) for x in nodes]
    moments = [mp.fsum(w * w * x**n for x, _, w in samples) for n in range(64)]
    products = [mp.fsum(w * w * y * x**n for x, y, w in samples) for n in range(32)]

    def complete(fixed: list[mpf], count: int) -> list[mpf]:
        free = range(len(fixed), count)
        known = [products[i] - mp.fsum(c * moments[i + j] for j, c in enumerate(fixed)) for i in free]
        return fixed + list(mp.lu_solve([[moments[i + j] for j in free] for i in free], known))

    def error(coefficients: list[mpf]) -> mpf:
        return max(abs(w * (mp.fsum(c * x**n for n, c in enumerate(coefficients)) - y)) for x, y, w in samples)

    tolerance = polynomial.tolerance * mpf(2) ** -fmt.precision
    count = next(n for n in range(1, 32) if error(complete([], n)) < tolerance)
    rounded: list[mpf] = []
    for index in range(count):
        rounded.append(fmt.round(complete(rounded, count)[index]))
    return rounded


def print_polynomial(polynomial: Polynomial, fmt: Format) -> None:
    highest, *rest = (fmt.literal(c) for c in reversed(fit(polynomial, fmt)))
    print(f"\n// {polynomial.meaning}")
    print(f"static {fmt.name} {polynomial.name}_polynomial__f{fmt.bits}({fmt.name} x) {{")
    print(f"  {fmt.name} p = {highest};")
    for coefficient in rest:
        print(f"  p = mad(p, x, {coefficient});")
    print("  return p;\n}")


def print_constants(fmt: Format) -> None:
    """Each is a sum of parts. Spare bits make a first part's product with an exponent exact."""
    exponent_bits = fmt.bits - fmt.precision + 1
    print()
    for name, value, parts, spare_bits in [
        ("LN2", mp.log(2), 2, exponent_bits),
        ("LOG10_2", mp.log10(2), 2, exponent_bits),
        ("HALF_PI", mp.pi / 2, 3, 0),
        ("TWO_THIRDS", mpf(2) / 3, 2, 0),
        ("LOG_PI", mp.log(mp.pi), 2, 0),
        ("STIRLING", (mp.log(2 * mp.pi) - 1) / 2, 2, 0),
    ]:
        for index in range(parts):
            part = fmt.round(value, spare_bits if index == 0 else 0)
            value -= part
            print(f"#define {name}_PART{index}_F{fmt.bits} ({fmt.literal(part)})")


def main() -> None:
    print("// Written by fit.py.\n// clang-format off")
    print(f"\n#define QUARTER_PI_BITS {int(mp.nint(mp.pi * 2**62)):#x}UL")
    print("\n// 2 / pi in fixed point, with one word before the point.")
    print("static constant ulong kTwoOverPi[] = {")
    with mp.workprec(1600):
        words = [f"{int(2 / mp.pi * 2 ** (64 * i)) % 2**64:#018x}," for i in range(20)]
    for row in range(0, len(words), 4):
        print("    " + " ".join(words[row:row + 4]))
    print("};")
    for fmt in Format("float", 32, 24, "f"), Format("double", 64, 53, ""):
        print_constants(fmt)
        for polynomial in polynomials(fmt) + (quick_polynomials() if fmt.bits == 32 else []):
            print_polynomial(polynomial, fmt)


if __name__ == "__main__":
    main()
