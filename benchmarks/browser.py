"""A real `tactile studio` and a headless Chromium, for the studio's benchmark and tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
_OFFLINE = (
    "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *_OFFLINE.split()])


@contextmanager
def studio(endpoint: str, folder: Path) -> Iterator[str]:
    """Gives the page's URL."""
    command = [sys.executable, "-m", "tactiled", "studio", "--connect", endpoint, "--folder", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
        _, errors = process.communicate(timeout=60)
        assert "Traceback" not in errors, errors
