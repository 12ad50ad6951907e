"""Compiled samplers for `Stream.fill`. Each takes its uniforms in the order that R's does."""

import math

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import kernel, subroutine

_LOG_2 = math.log(2)
# The partial sums of log(2)^k / k!, which rise to 1.
_THRESHOLDS = np.append(np.cumsum([_LOG_2**k / math.factorial(k) for k in range(1, 16)]), 1.0)
# Inversion is used below this mean, and starts again once it passes this count.
_INVERSION_MEAN, _INVERSION_COUNT = 30, 110
_REJECTED = -1


@kernel()
def draw_exponentials(uniforms: Floats, out: Floats, done: int) -> tuple[int, int]:
    """Draw standard exponentials by algorithm SA of Ahrens and Dieter (1972).

    The leading zero bits of a uniform count whole multiples of log 2. Its other bits are the
    remainder, or else say of how many further uniforms the remainder is the least.
    """
    used = 0
    while done < len(out) and used + len(_THRESHOLDS) < len(uniforms):
        whole, bits = 0.0, 2 * uniforms[used]
        used += 1
        while bits <= 1:
            whole += _LOG_2
            bits *= 2
        remainder = bits - 1
        if remainder > _LOG_2:
            count, least = 1, uniforms[used]
            while remainder > _THRESHOLDS[count - 1]:
                least = min(least, uniforms[used + count])
                count += 1
            used += count
            remainder = least * _LOG_2
        out[done] = whole + remainder
        done += 1
    return done, used


@kernel()
def draw_binomials(
    uniforms: Floats, out: Ints, done: int, sizes: Floats, chances: Floats
) -> tuple[int, int]:
    """Draw binomials as Kachitvichyanukul and Schmeiser (1988) do, recycling the parameters.

    The rarer outcome is counted: by inversion if its mean is small, and otherwise by BTPE.
    """
    used, covered = 0, (100.0, 0.5)
    envelope = _btpe_envelope(*covered)
    while done < len(out) and used + 2 <= len(uniforms):
        n = sizes[done % len(sizes) if len(sizes) > 1 else 0]
        chance = chances[done % len(chances) if len(chances) > 1 else 0]
        p = min(chance, 1 - chance)
        if n == 0 or p == 0:
            count = 0
        elif n * p < _INVERSION_MEAN:
            count = _invert_binomial(uniforms[used], n, p)
            used += 1
        else:
            if (n, p) != covered:
                covered, envelope = (n, p), _btpe_envelope(n, p)
            count = _try_btpe(uniforms[used], uniforms[used + 1], n, p, envelope)
            used += 2
        if count != _REJECTED:
            out[done] = int(n) - count if chance > 0.5 else count
            done += 1
    return done, used


@subroutine()
def _invert_binomial(u: float, n: float, p: float) -> int:
    odds = p / (1 - p)
    mass = 1 - p if n == 1 else (1 - p) ** n
    for count in range(_INVERSION_COUNT + 2):
        if u < mass:
            return count
        u -= mass
        mass *= odds * (n + 1) / (count + 1) - odds
    return _REJECTED


@subroutine()
def _btpe_envelope(n: float, p: float) -> tuple[float, ...]:
    """Cover the density with a triangle, two parallelograms and two exponential tails.

    Gives the mode, the parallelograms' height, the tails' rates, and the areas added up in turn.
    """
    q, peak = 1 - p, n * p + p
    mode = np.floor(peak)
    triangle = np.floor(2.195 * np.sqrt(n * p * q) - 4.6 * q) + 0.5
    left, right = mode + 0.5 - triangle, mode + 0.5 + triangle
    height = 0.134 + 20.5 / (15.3 + mode)
    left_slope, right_slope = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = left_slope * (1 + left_slope / 2), right_slope * (1 + right_slope / 2)
    body = triangle * (1 + 2 * height)
    with_left_tail = body + height / left_rate
    whole = with_left_tail + height / right_rate
    return mode, height, left_rate, right_rate, triangle, body, with_left_tail, whole


@subroutine()
def _try_btpe(u: float, v: float, n: float, p: float, envelope: tuple[float, ...]) -> int:
    mode, height, left_rate, right_rate, triangle, body, with_left_tail, whole = envelope
    centre = mode + 0.5
    left, right = centre - triangle, centre + triangle
    u *= whole
    if u <= triangle:
        return int(centre - triangle * v + u)
    if u <= body:
        x = left + (u - triangle) / height
        v = v * height + 1 - abs(centre - x) / triangle
    elif u <= with_left_tail:
        x = left + math.log(v) / left_rate
        v *= (u - body) * left_rate
    else:
        x = right - math.log(v) / right_rate
        v *= (u - with_left_tail) * right_rate
    count = int(x)
    in_range = 0 <= count <= n and v > 0 and (v <= 1 or u > body)
    return count if in_range and _is_under_density(v, count, int(mode), n, p) else _REJECTED


@subroutine()
def _is_under_density(v: float, count: int, mode: int, n: float, p: float) -> bool:
    """Compare v with the probability of a count, relative to that of the mode."""
    q, distance = 1 - p, abs(count - mode)
    variance = n * p * q
    if distance <= 20 or distance >= variance / 2 - 1:
        ratio = 1.0
        for step in range(min(count, mode) + 1, max(count, mode) + 1):
            ratio *= p / q * ((n + 1) / step - 1)
        return v <= (ratio if count > mode else 1 / ratio)
    log_v, normal = math.log(v), -(distance**2) / (2 * variance)
    error = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if abs(log_v - normal) > error:
        return log_v < normal
    at_count, at_mode = count + 1.0, mode + 1.0
    past_count, past_mode = n - count + 1, n - mode + 1
    bound = (
        (mode + 0.5) * math.log(at_mode / at_count)
        + (n - mode + 0.5) * math.log(past_mode / past_count)
        + (count - mode) * math.log(past_count * p / (at_count * q))
    )
    # The paper adds all four of Stirling's corrections.
    for x in (at_mode, past_mode, at_count, past_count):
        bound += (13860 - (462 - (132 - (99 - 140 / x**2) / x**2) / x**2) / x**2) / x / 166320
    return log_v <= bound
