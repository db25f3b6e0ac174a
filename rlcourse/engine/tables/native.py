"""What compiled code needs beyond numba: a home for its memory, and the rest of numpy's luck."""

import random
from importlib import import_module
from typing import Any

import numpy as np
from numba import njit, types
from numba.core import cgutils
from numba.experimental import structref
from numba.extending import intrinsic, overload, overload_method, register_jitable

_helperlib: Any = import_module("numba._helperlib")


@structref.register
class _HeldType(types.StructRef):
    pass


class Held(structref.StructRefProxy):
    """A seed's `memory` between calls. Its lists would not survive a trip through Python."""


structref.define_proxy(Held, _HeldType, ["memory"])
_memory_in = njit(lambda held: held.memory)


def copy_of_memory(held: Held) -> Any:
    def separate(x: Any) -> Any:  # lists come out of numba as copies, but arrays do not
        if isinstance(x, list) and x and separate(x[0]) is not x[0]:
            return list(map(separate, x))
        if isinstance(x, tuple) and any(separate(part) is not part for part in x):
            return getattr(x, "_make", tuple)(map(separate, x))
        return x.copy() if isinstance(x, np.ndarray) else x

    return separate(_memory_in(held))


def seed_generators(seed: int) -> None:
    """numba has its own `random` and `np.random` in each thread. Start them as `reseed` would."""
    *key, index = random.Random(seed).getstate()[1]
    _helperlib.rnd_set_state(_helperlib.rnd_get_py_state_ptr(), (index, key))
    _helperlib.rnd_seed(_helperlib.rnd_get_np_state_ptr(), (seed + 1) % 2**32)


def export_generators() -> None:
    """Let Python's global generators go on from where this thread's have got to."""
    index, key = _helperlib.rnd_get_state(_helperlib.rnd_get_py_state_ptr())
    random.setstate((3, (*key, index), None))
    index, key = _helperlib.rnd_get_state(_helperlib.rnd_get_np_state_ptr())
    np.random.set_state(("MT19937", key, index, 0, 0.0))


@register_jitable
def _weighted(count: int, p: Any, luck: float) -> int:
    edges = np.cumsum(np.asarray(p))
    if len(p) != count or min(p) < 0 or not abs(edges[-1] - 1) < 1e-9:
        raise ValueError
    return int(np.sum(edges / edges[-1] <= luck))


def _chooser(a: Any, p: Any, integers: Any, uniform: Any) -> Any:
    """`choice` of one item, as numpy makes it. numba's takes no `p`, list or Generator."""
    options = njit((lambda a: range(a)) if isinstance(a, types.Integer) else (lambda a: a))
    if isinstance(p, types.NoneType | types.Omitted | None):
        return njit(lambda rng, a, p: _item(options(a), integers(rng, len(options(a)))))
    return njit(lambda rng, a, p: _item(options(a), _weighted(len(options(a)), p, uniform(rng))))


@register_jitable
def _item(options: Any, index: int) -> Any:
    for i, option in enumerate(options):  # numba cannot index a range
        if i == index:
            return option + 0  # numpy makes an array of them, so they must be numbers
    raise IndexError


def _choice(a: Any, p: Any = None) -> Any:
    chosen = _chooser(
        a, p, njit(lambda _, n: np.random.randint(n)), njit(lambda _: np.random.rand())
    )
    return lambda a, p=None: chosen(0, a, p)


def _own_choice(rng: Any, a: Any, p: Any = None) -> Any:
    chosen = _chooser(a, p, njit(lambda rng, n: rng.integers(0, n)), njit(lambda rng: rng.random()))
    return lambda rng, a, p=None: chosen(rng, a, p)


def _integers(rng: Any, low: Any, high: Any = None) -> Any:
    if isinstance(high, types.Integer):
        return lambda rng, low, high=None: rng.integers(low, high)
    return lambda rng, low, high=None: rng.integers(0, low)


# Compiled code gets these in place of the functions, and the methods, that numba lacks in part.
overload(_choice, strict=False)(_choice)
METHOD_STAND_INS = {"integers": "any_integers"}
_LAX: Any = {"strict": False}  # or it would refuse their annotations
overload_method(types.NumPyRandomGeneratorType, "choice", **_LAX)(_own_choice)
overload_method(types.NumPyRandomGeneratorType, "any_integers", **_LAX)(_integers)
STAND_INS: dict[Any, Any] = {np.random.choice: _choice}
STAND_INS[random.choice] = njit(lambda options: _item(options, random.randrange(len(options))))
STAND_INS[np.clip] = njit(lambda x, low, high: np.minimum(np.maximum(x, low), high))


def _borrowed(typing_context: Any, value_type: Any) -> Any:
    """In compiled code, the same arrays without reference counting. A caller must hold them.

    Counting references to a table at every call costs more than learning from the step does.
    """

    def forget_owner(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            kinds: Any = kind
            parts = [(each, builder.extract_value(value, i)) for i, each in enumerate(kinds)]
            return context.make_tuple(
                builder, kind, [forget_owner(context, builder, *part) for part in parts]
            )
        if isinstance(kind, types.Array | types.NumPyRandomGeneratorType):
            fields = context.make_helper(builder, kind, value)
            fields.meminfo = cgutils.get_null_value(fields.meminfo.type)
            return fields._getvalue()
        context.nrt.incref(builder, kind, value)
        return value

    return value_type(value_type), lambda c, b, _, args: forget_owner(c, b, value_type, args[0])


borrowed: Any = intrinsic(_borrowed)
