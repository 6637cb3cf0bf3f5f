"""One module a suite, each with `run() -> Iterator[Row]`."""
