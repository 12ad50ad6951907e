"""R's random numbers, word for word: its seeding of the Mersenne Twister, and its sampler."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pytidycv.core.arrays import Floats, Ints

MOST_DRAWS = 500_000_000

# R fills the generator's state from the sequence x -> 69069 x + 1, after a warm-up.
_WARM_UP, _STATE_WORDS = 51, 624
_POWERS = np.cumprod(np.full(_WARM_UP + _STATE_WORDS, 69069, np.uint32), dtype=np.uint32)
_MULTIPLIERS = _POWERS[_WARM_UP:]
_INCREMENTS = np.cumsum(_POWERS, dtype=np.uint32)[_WARM_UP - 1 : -1] + np.uint32(1)

# Candidates are drawn in blocks that stay in the processor's cache.
_BLOCK = 2**15
# Below this many items a plain loop is quicker than array operations.
_FEW = 2**11
# Above this many items R redraws repeats, unless it is to take more than half of them.
_REDRAWS_ABOVE = 10**7
_LARGEST_INT = 2**31 - 1


class _Unseeded(np.random.bit_generator.ISeedSequence):
    """Spares numpy the work of making a state that is replaced at once."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return [0] * n_words


class Stream:
    """A source of the numbers that R gives after `set.seed(seed)`."""

    __slots__ = ("_ahead", "_generator", "rounding")

    def __init__(self, seed: int, rounding: bool = False) -> None:
        self.rounding = rounding
        self.restart(seed)

    def restart(self, seed: int) -> None:
        """Start again from a seed, as R functions that call `set.seed` themselves do."""
        key = _MULTIPLIERS * np.uint32(seed % 2**32) + _INCREMENTS
        self._generator = np.random.MT19937(_Unseeded())  # type: ignore[arg-type]
        self._generator.state = {
            "bit_generator": "MT19937",
            "state": {"key": key.tolist(), "pos": _STATE_WORDS},
        }
        # Words that were generated to be looked at, and are not used up yet.
        self._ahead: NDArray[np.int64] = np.empty(0, np.int64)

    def copy(self) -> "Stream":
        """Return a stream that goes on from here without moving this one."""
        return copy.deepcopy(self)

    def uniform(self, size: int) -> Floats:
        """Draw as R's `runif(size)`."""
        numbers = self._peek_uniform(size)
        self._use(size)
        return numbers

    def normal(self, size: int) -> Floats:
        """Draw as R's `rnorm(size)`: by inversion, of a uniform made finer by a second one."""
        from scipy.special import ndtri

        numbers = np.empty(size)
        for start in range(0, size, _BLOCK):
            block = numbers[start : start + _BLOCK]
            coarse, fine = self.uniform(2 * len(block)).reshape(-1, 2).T
            ndtri((np.floor(coarse * 2**27) + fine) * 2.0**-27, out=block)
        return numbers

    def fill(self, out: Any, sampler: Callable[..., tuple[int, int]], *parameters: Floats) -> None:
        """Fill an array by a method whose draws take varying numbers of uniforms.

        `sampler(uniforms, out, done, *parameters)` makes as many whole draws as it can from
        `out[done]` on, and returns the new `done` and the count of uniforms that they took.
        """
        done, spare = 0, 16
        while done < len(out):
            uniforms = self._peek_uniform(min(2 * (len(out) - done), _BLOCK) + spare)
            done, used = sampler(uniforms, out, done, *parameters)
            self._use(used)
            spare *= 1 if used else 2

    def sample(self, n: int, size: int | None = None, replace: bool = False) -> Ints:
        """Draw as R's `sample.int(n, size, replace) - 1`. The arguments are not checked."""
        size = n if size is None else size
        if replace or size < 2:
            return self._below(n, size)
        if n > _REDRAWS_ABOVE and size <= n / 2:
            return self._distinct_below(n, size)
        if self.rounding:
            slots = np.arange(n, n - size, -1) * self.uniform(size)
            return _items_in(slots.astype(np.int64), n)
        return _items_in(self._slots(n, size), n)

    def cells_and_places(self, n: int, size: int) -> tuple[Ints, Floats]:
        """Draw one of n cells, then a place in it from 0 to 1, `size` times."""
        if self.rounding:
            places, whole = np.modf(n * self.uniform(size))
            return whole.astype(np.int64), places
        cells, places = np.empty(size, np.int64), np.empty(size, np.float64)
        for draw in range(size):
            cells[draw], places[draw] = self._below(n, 1)[0], self.uniform(1)[0]
        return cells, places

    def _peek(self, count: int) -> NDArray[np.int64]:
        lacking = count - len(self._ahead)
        if lacking > 0:
            fresh = self._generator.random_raw(lacking).view(np.int64)
            self._ahead = np.concatenate([self._ahead, fresh]) if len(self._ahead) else fresh
        return self._ahead[:count]

    def _peek_uniform(self, count: int) -> Floats:
        numbers: Floats = self._peek(count).astype(np.float64)
        numbers *= 2.0**-32
        # R never gives exactly 0.
        np.maximum(numbers, 0.5 / (2**32 - 1), out=numbers)
        return numbers

    def _use(self, count: int) -> None:
        self._ahead = self._ahead[count:]

    def _candidates(self, bits: int, count: int) -> tuple[NDArray[np.int64], int]:
        """Look at the next numbers of so many bits, and say how many words each one takes."""
        width = bits // 16 + 1
        words = self._peek(count * width)
        numbers = words[::width] >> 16
        for part in range(1, width):
            numbers <<= 16
            numbers |= words[part::width] >> 16
        numbers &= (1 << bits) - 1
        return numbers, width

    def _below(self, n: int, size: int) -> Ints:
        """Draw numbers below n independently."""
        if self.rounding:
            if n <= _LARGEST_INT:
                return (n * self.uniform(size)).astype(np.int64)
            coarse, fine = self.uniform(2 * size).reshape(size, 2).T
            finer: Floats = (np.floor(coarse * 2**25) + fine) / 2**25
            return (n * finer).astype(np.int64)
        bits = (n - 1).bit_length()
        drawn, done = np.empty(size, np.int64), 0
        while done < size:
            numbers, width = self._candidates(bits, min(2 * (size - done) + 8, _BLOCK))
            accepted = (numbers < n).nonzero()[0][: size - done]
            drawn[done : done + len(accepted)] = numbers.take(accepted)
            done += len(accepted)
            self._use(width * (len(numbers) if done < size else accepted[-1] + 1))
        return drawn

    def _distinct_below(self, n: int, size: int) -> Ints:
        """Draw numbers below n, passing over any that came before."""
        drawn: Ints = np.empty(0, np.int64)
        while len(drawn) < size:
            # Look further than is likely to be needed, then move on only as far as was used.
            count = int(1.1 * (size - len(drawn)) * n / (n - size)) + 8
            numbers = pd.Index(np.concatenate([drawn, self.copy()._below(n, count)]))
            firsts = np.flatnonzero(~numbers.duplicated())[:size]
            self._below(n, count if len(firsts) < size else int(firsts[-1]) + 1 - len(drawn))
            drawn = numbers.to_numpy()[firsts]
        return drawn

    def _slots(self, n: int, size: int) -> Ints:
        """Draw a number below n, then one below n - 1, and so on."""
        runs, last = [], n - size
        while n > last:
            run = self._many_slots(n, last) if n > _FEW else self._few_slots(n, last)
            runs.append(run)
            n -= len(run)
        return np.concatenate(runs)

    def _few_slots(self, n: int, last: int) -> Ints:
        mask = (1 << (n - 1).bit_length()) - 1
        fewer_bits = max((mask + 1) // 2, last)
        words = (self._peek(2 * (n - last) + 8) >> 16).tolist()
        unread, slots = iter(words), []
        for word in unread:
            if (slot := word & mask) < n:
                slots.append(slot)
                n -= 1
                if n == fewer_bits:
                    if n == last:
                        break
                    mask, fewer_bits = mask // 2, max(n // 2, last)
        self._use(len(words) - len(list(unread)))
        return np.fromiter(slots, np.int64, len(slots))

    def _many_slots(self, n: int, last: int) -> Ints:
        bits = (n - 1).bit_length()
        wanted = n - max(last, 1 << (bits - 1))
        numbers, width = self._candidates(bits, min(2 * wanted + 8, n // 4, _BLOCK))
        # The bound falls by one at each acceptance, so only candidates close to it are in doubt.
        accepted = numbers < n - len(numbers)
        doubtful = ((numbers < n) ^ accepted).nonzero()[0]
        room = n - numbers[doubtful] - accepted.cumsum(dtype=np.int32)[doubtful]
        # Each verdict depends only on earlier ones, so repeating settles them all.
        verdicts = room > 0
        while not np.array_equal(verdicts, revised := verdicts.cumsum() - verdicts < room):
            verdicts = revised
        accepted[doubtful] = verdicts
        chosen = accepted.nonzero()[0][:wanted]
        self._use(width * (len(numbers) if len(chosen) < wanted else chosen[-1] + 1))
        return numbers.take(chosen)


def _items_in(slots: Ints, n: int) -> Ints:
    """Take items 0 to n - 1 from these slots, where each take refills its slot from the end."""
    size = len(slots)
    if n <= _FEW // 4:
        items, taken = list(range(n)), []
        for slot in slots.tolist():
            taken.append(items[slot])
            items[slot] = items[-1]
            items.pop()
        return np.array(taken, np.int64)
    # Sorting brings the visits to each slot together, in order of time.
    shift = size.bit_length()
    source = np.arange(size)
    visits = slots << shift
    visits |= source
    visits.sort()
    slot, step = visits >> shift, visits & ((1 << shift) - 1)
    revisited = slot[1:] == slot[:-1]
    # Step s moves the item in slot n - 1 - s, which the last visit to that slot had put there.
    final = np.append(~revisited, True).nonzero()[0]
    final = final[slot.take(final).searchsorted(n - size) :]
    source[n - 1 - slot.take(final)] = step.take(final)
    # A first visit finds the slot's own item. A later one finds what the visit before moved in.
    earlier = revisited.nonzero()[0]
    origin = step.take(earlier)
    chained = np.arange(len(origin))
    current = origin
    while len(chained):
        before = source.take(current)
        further = (before != current).nonzero()[0]
        chained, current = chained.take(further), before.take(further)
        origin[chained] = current
    drawn = slots.copy()
    drawn[step.take(earlier + 1)] = n - 1 - origin
    return drawn
