"""Runs the suites and prints one Markdown table."""

import argparse
import importlib
import pkgutil
import sys

import tactiled  # noqa: F401  Before any suite imports onnxruntime, to switch its telemetry off.
from benchmarks import suites
from benchmarks.measure import PUBLIC_DATA

known = [module.name for module in pkgutil.iter_modules(suites.__path__)]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"default: all of {', '.join(known)}")
chosen = parser.parse_args().suites or known
if unknown := set(chosen) - set(known):
    parser.error(f"no suite is called {', '.join(unknown)}")

print("| Suite | Figure | Result | Baseline | Target | Basis |\n|---|---|---|---|---|---|")
for name in chosen:
    try:
        for row in importlib.import_module(f"{suites.__name__}.{name}").run():
            result = f"{row.value:,.0f}" if abs(row.value) >= 1000 else f"{row.value:.4g}"
            cells = (name, row.name, f"{result} {row.unit}", row.baseline, row.target, row.basis)
            print(f"| {' | '.join(cells)} |", flush=True)
    except FileNotFoundError as error:
        if not str(error.filename).startswith(str(PUBLIC_DATA)):
            raise
        print(f"{name}: stopped, {error.filename} is absent. Set TACTILED_DATA.", file=sys.stderr)
