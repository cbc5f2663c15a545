"""Every option is declared once, as a field of a TypedDict: its type, what it means, and how a shell types it.

Type checkers read the TypedDict, `takes` gives it to `help`, and the command line makes its flags from it.
Nothing heavy is imported here.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar, cast, get_type_hints

from bitmine.errors import unknown

Function = TypeVar("Function", bound=Callable[..., object])
Group = TypeVar("Group", bound=Mapping[str, object])

Names = int | str | Iterable[object] | None  # of items, columns or categories: one, or several

SWITCH = "on or off"


class Option(NamedTuple):
    help: str
    # A SWITCH, or the flag's placeholder: N is a whole number, X and SECONDS are numbers, and ... means several.
    shell: str | None = None
    default: object = None

    def described(self) -> str:
        return self.help if self.default in (None, False) else f"{self.help} (default: {self.default})"


@functools.cache
def declared(group: type, **defaults: object) -> dict[str, Option]:
    """`defaults` take the place of the group's own."""
    options = {name: hint.__metadata__[0] for name, hint in get_type_hints(group, include_extras=True).items()}
    return options | {name: options[name]._replace(default=default) for name, default in defaults.items()}


def among(group: type[Group], options: Mapping[str, object]) -> Group:
    """Those of `options` that belong to `group`."""
    return cast(Group, {name: options[name] for name in declared(group) if name in options})


def completed(group: type[Group], given: Mapping[str, object], **defaults: object) -> Group:
    """All of the group's options, with defaults for those that are missing."""
    options = declared(group, **defaults)
    for name in given.keys() - options.keys():
        raise unknown("option", name, options)
    return cast(Group, {name: given.get(name, option.default) for name, option in options.items()})


def takes(group: type, **defaults: object) -> Callable[[Function], Function]:
    """For a function that ends in `**options: Unpack[group]`. It gets them `completed`, and `help` shows them."""

    def decorate(function: Function) -> Function:
        signature, options = inspect.signature(function), declared(group, **defaults)
        own = list(signature.parameters.values())[:-1]
        own_names = {parameter.name for parameter in own}

        @functools.wraps(function)
        def call(*arguments: object, **given: object) -> object:
            named = {name: given.pop(name) for name in own_names & given.keys()}
            return function(*arguments, **named, **completed(group, given, **defaults))

        keywords = (inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=o.default) for n, o in options.items())
        vars(call)["__signature__"] = signature.replace(parameters=[*own, *keywords])
        lines = (f"    {name}: {option.help}" for name, option in options.items())
        call.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options:", *lines])
        return cast(Function, call)

    return decorate
