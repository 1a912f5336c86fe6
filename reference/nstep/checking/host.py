"""Runs beside the checked code: `python host.py NAME FILE [CODE]`, or in the caller's process.

It only loads, describes and calls; every decision is made by the checker. It may run where there
is no nstep, so it needs Python 3.9 and the standard library, and nothing else.
"""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
import json
import linecache
import os
import sys
import textwrap
import traceback
import types
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

REPLY_KINDS = ("output", "unsupported", "error")
LIBRARIES = {"numpy": "numpy", "torch": "torch", "jax": "jax.numpy"}


class Host:
    """Answers the checker's messages about one function or class."""

    def __init__(self, target: Any, owner: Any = None, file: str = "") -> None:
        self.target = target
        self.callee, self.owner = _callee(target, owner)
        self.function = _innermost(self.callee)
        self.files = {file, getattr(getattr(self.function, "__code__", None), "co_filename", "")}

    def reply(self, message: dict[str, Any]) -> str:
        """One line of JSON. A message with no `action` is a request of the protocol."""
        identity = {"id": message.get("id")}
        try:
            if "action" in message:
                return json.dumps(identity | {"output": getattr(self, message["action"])(message)})
            result = self.target(message)
            is_reply = isinstance(result, dict) and any(kind in result for kind in REPLY_KINDS)
            return json.dumps(identity | (result if is_reply else {"output": result}), default=_raw)
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if isinstance(error, NotImplementedError) and place.filename in self.files:
                reason = f"{str(error) or 'not implemented'} ({Path(place.filename).name}"
                return json.dumps(identity | {"unsupported": f"{reason}, line {place.lineno})"})
            return json.dumps(identity | {"error": _traceback(error)})

    def describe(self, message: dict[str, Any]) -> dict[str, Any]:
        """The signature, the source and the surroundings of the function, or of its `method`."""
        callee = getattr(self.target, message["method"]) if "method" in message else self.callee
        code, scope = (getattr(self.function, name, {}) for name in ("__code__", "__globals__"))
        names = getattr(code, "co_names", ())
        helpers = [inspect.getattr_static(self.owner, name, None) for name in names]
        helpers += [f for f in map(scope.get, names) if getattr(f, "__globals__", None) is scope]
        return {
            "name": getattr(self.function, "__name__", "function"),
            "is_class": inspect.isclass(callee),
            "parameters": [[p.name, p.default is p.empty, str(p)] for p in _parameters(callee)],
            "sources": [_source(f) for f in (self.function, *filter(inspect.isfunction, helpers))],
            "attributes": dir(self.owner),
            "closure": getattr(code, "co_freevars", ()),
            "not_settings": [n for n in names if callable(scope.get(n)) or n in sys.modules],
            "decays": [name for name in names if may_be_a_decay(scope.get(name))],
            "libraries": [name for name in LIBRARIES if name in sys.modules],
        }

    def call(self, message: dict[str, Any]) -> list[dict[str, Any]]:
        """For each call, its results by label, and the arguments that it is to `read` back."""
        answers = []
        for call in message["calls"]:
            arguments = {name: self._argument(name, x) for name, x in call["arguments"].items()}
            with _given_globals(self.function, call["globals"]):
                answer = _labelled("result", _invoke(self.callee, arguments))
            for root, *rest in message["read"]:
                filled = functools.reduce(getattr, rest, arguments[root])
                answer[".".join([root, *rest])] = _plain(filled)
            answers.append(answer)
        return answers

    def fill(self, message: dict[str, Any]) -> list[Any]:
        """Make a buffer, add each step to it, and give what it then holds."""
        buffer = _invoke(self.target, _built_each(message["settings"]))
        for step in message["steps"]:
            _invoke(buffer.add, _built_each(step))
        return [_plain(transition) for transition in buffer.held()]

    def _argument(self, name: str, recipe: dict[str, Any]) -> Any:
        if name != "self" or self.owner is None:
            return _built(recipe)
        # An instance that has the given attributes, made without running its `__init__`.
        fields, is_class = recipe.get("fields", {}), inspect.isclass(self.owner)
        base = self.owner if is_class else type(self.owner)
        kind: Any = type(base.__name__, (base,), dict.fromkeys(fields))
        kind.__abstractmethods__ = frozenset()
        instance = object.__new__(kind)
        vars(instance).update({} if is_class else getattr(self.owner, "__dict__", {}))
        vars(instance).update(_built_each(fields, self.owner))
        return instance


def may_be_a_decay(value: Any) -> bool:
    """Whether it is a number such as γ, λ or their product usually is."""
    return type(value) is float and 0.5 < value < 1


class StandIn:
    """A batch or a configuration, whose fields are both its attributes and its items."""

    def __init__(self, fields: dict[str, Any], original: Any) -> None:
        vars(self).update(fields, _original=original)

    def __getattr__(self, name: str) -> Any:
        return _field(self._original, name)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def __contains__(self, name: str) -> bool:
        return hasattr(self, name)

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self, name, default)


@contextmanager
def _given_globals(function: Any, recipes: dict[str, Any]) -> Iterator[None]:
    """Set global variables for one call. One named "0.99" stands for that number in the code."""
    scope = getattr(function, "__globals__", {})
    with ExitStack() as undo:
        for name, recipe in recipes.items():
            if name in scope:
                undo.callback(scope.update, {name: scope[name]})
            else:
                undo.callback(scope.pop, name)
            scope[name] = _built(recipe, scope.get(name))
        if numbers := frozenset(name for name in recipes if name[0].isdigit()):
            undo.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = _with_variables(function.__code__, numbers)
        if recipes and "jax" in sys.modules:  # Compiled code would keep the first values.
            undo.enter_context(sys.modules["jax"].disable_jit())
        yield


@functools.cache
def _with_variables(original: types.CodeType, numbers: frozenset[str]) -> types.CodeType:
    """The function's code, with a global variable in place of each of these numbers."""

    class Replace(ast.NodeTransformer):
        def visit_Constant(self, node: ast.Constant) -> ast.expr:
            variable = ast.copy_location(ast.Name(repr(node.value), ast.Load()), node)
            return variable if variable.id in numbers else node

    lines, first = inspect.getsourcelines(original)
    tree = ast.parse("if 1:\n" + textwrap.indent("".join(lines), " "))
    ast.increment_lineno(Replace().visit(tree), first - 2)
    module = compile(tree, original.co_filename, "exec")
    return next(code for code in reversed(module.co_consts) if inspect.iscode(code))


def _field(original: Any, name: str, *default: Any) -> Any:
    is_item = isinstance(original, Mapping) and name in original
    return original[name] if is_item else getattr(original, name, *default)


def _built(recipe: dict[str, Any], original: Any = None) -> Any:
    if "fields" in recipe:
        return StandIn(_built_each(recipe["fields"], original), original)
    if "items" in recipe:
        return [_built(item) for item in recipe["items"]]
    if "library" not in recipe:
        return recipe["value"]
    library = importlib.import_module(LIBRARIES[recipe["library"]])
    make = library.tensor if recipe["library"] == "torch" else library.array
    dtype = bool if recipe["dtype"] == "bool" else getattr(library, recipe["dtype"])
    return make(recipe["value"], dtype=dtype)


def _built_each(recipes: dict[str, Any], original: Any = None) -> dict[str, Any]:
    return {
        name: _built(recipe, _field(original, name, None) if "fields" in recipe else None)
        for name, recipe in recipes.items()
    }


def _invoke(callee: Any, arguments: dict[str, Any]) -> Any:
    """Call by position as far as possible, since `jit` and `vmap` count positions."""
    by_name, by_position = dict(arguments), []
    for parameter in _parameters(callee):
        if parameter.name not in by_name or parameter.kind is parameter.KEYWORD_ONLY:
            break
        by_position.append(by_name.pop(parameter.name))
    return callee(*by_position, **by_name)


def _labelled(label: str, result: Any) -> dict[str, Any]:
    if hasattr(result, "_asdict") or hasattr(result, "__dataclass_fields__"):
        result = result._asdict() if hasattr(result, "_asdict") else vars(result)
    if isinstance(result, Mapping):
        parts = {f"{label}.{name}": part for name, part in result.items()}
    elif isinstance(result, tuple):
        parts = {f"{label}[{index}]": part for index, part in enumerate(result)}
    else:
        return {} if result is None or isinstance(result, StandIn) else {label: _plain(result)}
    return {k: v for name, part in parts.items() for k, v in _labelled(name, part).items()}


def _plain(value: Any) -> Any:
    """Numbers in nested lists, and None for anything else."""
    if hasattr(value, "tolist") and getattr(value, "dtype", None) != "O":
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, (str, StandIn)):
        return _plain(value.numpy()) if hasattr(value, "numpy") else list(map(_plain, value))
    return float(value) if hasattr(value, "__float__") else None


def _raw(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else float(value)


def _callee(target: Any, owner: Any) -> tuple[Any, Any]:
    """A method with its `self` as an argument, and the class or the object that it belongs to."""
    if not inspect.isroutine(target) and not inspect.isclass(target):
        method = getattr(target, "forward", target.__call__)
        is_wrapper = hasattr(target, "__wrapped__") or not inspect.ismethod(method)
        target = target if is_wrapper else method
    if inspect.ismethod(target) and not inspect.isclass(target.__self__):
        return target.__func__, target.__self__
    return target, owner


def _innermost(callee: Any) -> Any:
    """The function inside `functools.partial` and decorators, even those without `wraps`."""
    function = inspect.unwrap(callee)
    if isinstance(function, functools.partial):
        return _innermost(function.func)
    if inspect.isfunction(function) and function.__code__.co_argcount == 0:
        for inner in inspect.getclosurevars(function).nonlocals.values():
            if callable(inner) and inner is not function:
                return _innermost(inner)
    return function


def _parameters(callee: Any) -> list[inspect.Parameter]:
    for candidate in (callee, _innermost(callee)):
        with suppress(ValueError, TypeError):
            parameters = inspect.signature(candidate).parameters.values()
            if named := [p for p in parameters if not p.kind.name.startswith("VAR")]:
                return named
    return []


def _source(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError, SyntaxError):
        return ""


def _traceback(error: BaseException) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__]
    frames = [f for f in frames if not f.filename.startswith("<frozen")]
    lines = traceback.format_list(frames[:1] + frames[1:][-2:])
    return "".join([*lines, *traceback.format_exception_only(type(error), error)]).strip("\n")


def _load(file: str, code: str) -> types.ModuleType:
    """Run the code as the module that the file is, in its package if it has one."""
    path = Path(file).resolve()
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    package = ".".join(path.parent.relative_to(root).parts)
    sys.path[:] = [str(root), *sys.path, str(path.parent)]
    module = types.ModuleType(f"{package}.{path.stem}".lstrip("."))
    vars(module).update(__file__=file, __package__=package)
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    sys.modules.setdefault(module.__name__, module)
    exec(compile(code, file, "exec", dont_inherit=True), vars(module))
    return module


def main(name: str, file: str, code_file: str = "") -> None:
    """Keep the real stdin and stdout for the checker, so that the code may print."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout, sys.argv, sys.path[0] = sys.stderr, [file], os.getcwd()
    host, failure = None, {}
    try:
        code = code_file and Path(code_file).read_text("utf-8")
        owner = None
        target: Any = _load(file, code) if code_file else importlib.import_module(file)
        for part in name.split("."):
            owner, target = target, getattr(target, part, None)
        if callable(target):
            host = Host(target, None if inspect.ismodule(owner) else owner, file)
        failure = {"unsupported": f"{file} has no function {name}"}
    except (Exception, SystemExit) as error:
        failure = {"error": _traceback(error)}
    for message in map(json.loads, requests):
        reply = host.reply(message) if host else json.dumps({"id": message["id"], **failure})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
