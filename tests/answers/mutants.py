"""Wrong versions of a solution, each one small slip away from it."""

import ast
import copy
import re

OPERATORS = [ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow]
COMPARISONS = [ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE]
CONFUSED = [
    ["max", "min", "mean", "sum", "len"],
    ["amax", "amin", "mean", "sum", "max"],
    ["argmax", "argmin"],
    ["minimum", "maximum"],
    ["terminated", "truncated"],
    ["state", "next_state", "action"],
    ["added", "size"],
    ["zeros", "ones"],
    ["value", "advantage"],
    ["LEFT", "DOWN", "RIGHT", "UP"],
]


def confused_with(word):
    return sorted({other for group in CONFUSED if word in group for other in group} - {word})


def changed(node, **fields):
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def swapped(items):
    return [[*items[:i], items[i + 1], items[i], *items[i + 2 :]] for i in range(len(items) - 1)]


def slips(node, names):
    """What might have been written in place of this node."""
    match node:
        case ast.BinOp(left, op, right):
            others = [changed(node, op=kind()) for kind in OPERATORS if not isinstance(op, kind)]
            return [*others, left, right, changed(node, left=right, right=left)]
        case ast.AugAssign(target, op, value):
            others = [
                changed(node, op=kind()) for kind in OPERATORS[:3] if not isinstance(op, kind)
            ]
            return [*others, ast.Assign([target], value, lineno=0)]
        case ast.Compare(ops=[op]):
            return [changed(node, ops=[kind()]) for kind in COMPARISONS if not isinstance(op, kind)]
        case ast.BoolOp(op, values):
            return [*values, changed(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())]
        case ast.UnaryOp(operand=operand):
            return [operand]
        case ast.Constant(bool(value)):
            return [ast.Constant(not value)]
        case ast.Constant(int(value) | float(value)):
            return [ast.Constant(x) for x in sorted({value + 1, value - 1, value / 2, 0} - {value})]
        case ast.Constant(str(text)):  # a drawing: one mark is replaced by another
            marks = sorted(set(text) - set(" \n"))
            places = [i for i, mark in enumerate(text) if mark in marks]
            return [ast.Constant(text[:i] + x + text[i + 1 :]) for i in places for x in marks]
        case ast.Name(name, ast.Load()):
            others = {*confused_with(name), *(names if name in names else ())} - {name}
            return [ast.Name(other, ast.Load()) for other in sorted(others)]
        case ast.Attribute(attr=attribute):
            return [changed(node, attr=other) for other in confused_with(attribute)]
        case ast.Call(function, arguments, keywords):
            found = [changed(node, keywords=[k for k in keywords if k is not x]) for x in keywords]
            found += [changed(node, args=order) for order in swapped(arguments)]
            return [*found, *arguments, *([function.value] if hasattr(function, "attr") else [])]
        case ast.Tuple(items) | ast.List(items):
            return [changed(node, elts=order) for order in swapped(items)]
        case ast.If(body=body) | ast.With(body=body):
            return [ast.If(ast.Constant(True), body, [])]
        case ast.For(iter=items):
            listed = f"list({ast.unparse(items)})"
            cuts = [
                ast.parse(listed + cut, mode="eval").body for cut in ("[::-1]", "[1:]", "[:-1]")
            ]
            return [changed(node, iter=cut) for cut in cuts]
    return []


def mutants(source, lines):
    """The source again and again, each time with one slip on one of these lines."""
    tree, found = ast.parse(source), {}
    names = {
        x.id
        for x in ast.walk(tree)
        if isinstance(getattr(x, "ctx", None), ast.Store) and hasattr(x, "id")
    }
    names |= {x.arg for x in ast.walk(tree) if isinstance(x, ast.arg)}

    def inside(node):
        return getattr(node, "lineno", None) in lines

    for parent in ast.walk(tree):
        for field, old in list(ast.iter_fields(parent)):
            options = slips(old, names) if inside(old) else []
            if isinstance(old, list):
                for i, item in filter(lambda pair: inside(pair[1]), enumerate(old)):
                    dropped = [ast.Pass()] if isinstance(item, ast.stmt) else []
                    options += [[*old[:i], x, *old[i + 1 :]] for x in slips(item, names) + dropped]
                    if dropped and i and inside(old[i - 1]):
                        options.append(swapped(old)[i - 1])
            for new in options:
                setattr(parent, field, new)
                found[ast.unparse(ast.fix_missing_locations(tree))] = None
            setattr(parent, field, old)
    # numpy takes all the memory there is over a list that holds itself.
    holds_itself = re.compile(r"\b(\w+)\.(insert|append)\(.*\b\1\)")
    return [x for x in found if x != ast.unparse(tree) and not holds_itself.search(x)]


class _Impatient(ast.NodeTransformer):
    def visit_While(self, node):
        node.body.insert(0, ast.parse("next(_patience)").body[0])
        return self.generic_visit(node)


def with_loops_limited(source):
    """Code in which an endless `while` raises, given an iterator named `_patience`."""
    return compile(ast.unparse(_Impatient().visit(ast.parse(source))), "<mutant>", "exec")
