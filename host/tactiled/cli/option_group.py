"""Lets several commands share a set of options, which Typer has no way to declare."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

#: By name: the type, the placeholder and the help.
Group = dict[str, tuple[type, str | None, str]]


def with_options(
    command: Callable[..., None], parameter: str, group: Group, build: Callable[..., object]
) -> Callable[..., None]:
    """Replaces `parameter` by the group's options. It receives `build(**those that were given)`."""

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        given = {name: value for name in group if (value := arguments.pop(name)) is not None}
        command(**arguments, **{parameter: build(**given)})

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [each.replace(kind=keyword) for each in own if each.name != parameter]
    for name, (kind, metavar, text) in group.items():
        option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
        annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
        parameters.append(inspect.Parameter(name, keyword, default=None, annotation=annotation))
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper
