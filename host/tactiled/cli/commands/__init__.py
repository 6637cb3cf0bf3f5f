"""One module a subcommand, holding a function `command` or, for a group, a Typer `app`.

`tactile --help` imports them all, so they import NumPy and the like inside their functions.
"""
