"""A compiler for the learner's code that departs from Python nowhere in silence.

What the types show to differ is refused. What depends on values, such as the logarithm of 0 or an
integer past 64 bits, is caught as it runs. Either way, plain Python takes over and decides.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typeconv import Conversion
from numba.core.typed_passes import NativeLowering

from rlcourse.engine.job import Unfaithful

# The functions and methods of Python, math, random and numpy that compile to what they mean.
HOMES = ("builtins", "math", "random", "_random", "numpy")
UNDERSTOOD = frozenset(
    """
    abs absolute all allclose amax amin any any_integers append arange arctan argmax argmin
    argwhere array asarray astype beta binomial bool ceil choice clear clip concatenate copy cos
    count count_nonzero cumprod cumsum diff divmod dot empty empty_like enumerate exp expm1
    exponential eye fabs fill flatnonzero flatten float float64 floor full full_like gamma
    geometric gumbel index insert int int32 int64 isclose isfinite isinf isnan item len linspace
    list log log10 log1p log2 max maximum mean median min minimum nanargmax nanmax nonzero normal
    ones ones_like outer permutation poisson pop pow power prod rand randint randn random
    random_sample randrange range ravel repeat reshape roll round searchsorted shuffle sign sin
    sort sorted sqrt square stack standard_normal std sum take tanh uniform var where zeros
    zeros_like zip
    """.split()  # noqa: SIM905
)
_NUMBERS = (types.int8, types.int32, types.int64, types.uint64, types.float64)
_OVERFLOWING = {"add": "sadd", "sub": "ssub", "mul": "smul"}
doubtful = np.zeros(1, np.intp)  # set by compiled code, for whoever called it to see
_DOUBLE = llvm.DoubleType()
MOST_TURNS = 10**6  # of a function's `while` loops, which Interrupt cannot reach


class _StrictLower(Lower):
    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if not hasattr(self, "whiles"):
            loops = [self.blocks[label] for label in compute_cfg_from_blocks(self.blocks).loops()]
            self.whiles = [loop for loop in loops if not any(loop.find_exprs("iternext"))]
            self.turns = cgutils.alloca_once(self.builder, cgutils.intp_t, zfill=True)
        if any(block is loop for loop in self.whiles):
            turns = self.builder.add(self.builder.load(self.turns), cgutils.intp_t(1))
            self.builder.store(turns, self.turns)
            self._raise_if(self.builder.icmp_signed(">", turns, turns.type(MOST_TURNS)))

    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, ir.SetItem | ir.StaticSetItem):
            self._check_casts([inst.value], self.fndesc.calltypes[inst].args[2:])
        elif isinstance(inst, ir.Assign):
            kind = self.typeof(inst.target.name)
            number = types.unliteral(getattr(kind, "dtype", kind))
            is_odd_number = isinstance(number, types.Number) and number not in _NUMBERS
            if isinstance(kind, types.Set | types.DictType | types.Array | types.Number):
                self._refuse_if(is_odd_number or isinstance(kind, types.Set | types.DictType))
        super().lower_inst(inst)

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        name, operands = op.__name__.removeprefix("i"), [expr.lhs, expr.rhs]
        kinds = [types.unliteral(self.typeof(x.name)) for x in operands]
        self._check_casts(operands, self.fndesc.calltypes[expr].args)
        bools = all(isinstance(kind, types.Boolean) for kind in kinds)
        self._refuse_if("shift" in name or (bools and name in _OVERFLOWING))  # np.True_ + np.True_
        self._refuse_if(isinstance(kinds[0], types.List) and name == "add" and kinds[0] != kinds[1])
        if name == "pow" and isinstance(resty, types.Number):
            return self._power(resty, *self._as(types.float64, operands))
        if name in _OVERFLOWING and isinstance(resty, types.Integer):
            checked = getattr(self.builder, f"{_OVERFLOWING[name]}_with_overflow")
            self._raise_if(self.builder.extract_value(checked(*self._as(types.int64, operands)), 1))
        return super().lower_binop(resty, expr, op)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "unary" and expr.fn is not operator.not_:
            self._refuse_if(isinstance(self.typeof(expr.value.name), types.Boolean))
        elif expr.op == "getattr" and isinstance(resty, types.BoundFunction):
            self._refuse_if(expr.attr not in UNDERSTOOD)
        elif expr.op == "arrayexpr" and isinstance(resty.dtype, types.Integer):
            self._refuse_if("pow" in str(expr.expr))
        if expr.op != "call":
            return super().lower_expr(resty, expr)
        self._check_casts(expr.args, self.fndesc.calltypes[expr].args)
        called = self.typeof(expr.func.name)
        called = getattr(called, "typing_key", None) or getattr(called, "instance_type", None)
        self._refuse_if(called is round and len(expr.list_vars()) > 2)
        if called is pow and len(expr.args) == 2 and isinstance(resty, types.Number):
            return self._power(resty, *self._as(types.float64, expr.args))
        self._refuse_if(called in (pow, np.power) and "float" not in str(resty))
        result = super().lower_expr(resty, expr)
        raises = called in (int, round, types.int64) or getattr(called, "__module__", "") == "math"
        if raises and not isinstance(resty, types.Boolean):
            for number in *self._as(types.float64, expr.args), result:
                self._doubt_unless_below(number, 2.0**62)
        return result

    def _power(self, resty: Any, base: Any, exponent: Any) -> Any:
        """C's `pow`, as in Python. numba would multiply repeatedly, and make 0 of `2 ** -1`."""
        signature = llvm.FunctionType(_DOUBLE, [_DOUBLE, _DOUBLE])
        function = cgutils.get_or_insert_function(self.builder.module, signature, "pow")
        function.attributes.add("nobuiltin")
        result, is_whole = (
            self.builder.call(function, [base, exponent]),
            resty in types.integer_domain,
        )
        self._doubt_unless_below(result, 2.0**53 if is_whole else float("inf"))
        if is_whole:
            self._raise_if(self.builder.fcmp_ordered("<", exponent, _DOUBLE(0)))
        return self.context.cast(self.builder, result, types.float64, resty)

    def _as(self, kind: Any, variables: list[Any]) -> list[Any]:
        names = [variable.name for variable in variables]
        return [
            self.context.cast(self.builder, self.loadvar(x), self.typeof(x), kind) for x in names
        ]

    def _check_casts(self, variables: list[Any], wanted: Any) -> None:
        convert = self.context.typing_context.can_convert
        pairs = zip([self.typeof(variable.name) for variable in variables], wanted, strict=False)
        self._refuse_if(any(convert(*pair) == Conversion.unsafe for pair in pairs))

    def _refuse_if(self, differs: bool) -> None:
        if differs:
            line = "".join(self.loc.get_lines()[self.loc.line - 1 : self.loc.line]).strip()
            raise Unfaithful(f"numba would change the meaning of line {self.loc.line}, `{line}`")

    def _doubt_unless_below(self, number: Any, limit: float) -> None:
        if number.type == _DOUBLE:
            size = self.builder.call(
                self.module.declare_intrinsic("llvm.fabs", [_DOUBLE]), [number]
            )
            # Raising here would keep numba from pruning reference counts, and halve Dyna's speed.
            with cgutils.if_unlikely(
                self.builder, self.builder.fcmp_unordered(">=", size, _DOUBLE(limit))
            ):
                flag = cgutils.intp_t(doubtful.ctypes.data).inttoptr(cgutils.intp_t.as_pointer())
                self.builder.store(cgutils.intp_t(1), flag)

    def _raise_if(self, condition: Any) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.call_conv.return_user_exc(self.builder, ArithmeticError, ())


@register_pass(mutates_CFG=True, analysis_only=False)
class _StrictLowering(NativeLowering):
    _name, lowering_class = "strict_lowering", _StrictLower  # type: ignore[assignment]


class StrictCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_StrictLowering if step is NativeLowering else step, name)
            for step, name in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
