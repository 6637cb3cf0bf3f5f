"""Loading and running a model."""


def shape_text(shape: tuple[int, ...]) -> str:
    """As users write it: 16x16, or 5x5x5 where there are several pads."""
    return "x".join(map(str, shape[1:] if len(shape) == 3 and shape[0] == 1 else shape))


def printable(text: str) -> str:
    """Labels come from files, and must not steer the terminal."""
    return text if text.isprintable() else repr(text)[1:-1]
