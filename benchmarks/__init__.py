"""Every timing and accuracy figure in the docs. Run `python -m benchmarks --help`."""
