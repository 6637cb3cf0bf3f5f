import os
import subprocess
import sys
import sysconfig
import venv

from tests.rig import ROOT, firmware


def test_from_a_wheel_the_demo_runs_and_the_firmware_builds(tmp_path):
    """The new environment borrows this one's libraries, but not its tactiled."""
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-index",
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run(install, check=True, capture_output=True)
    (next((tmp_path / "env/lib").glob("*/site-packages")) / "libraries.pth").write_text(
        sysconfig.get_path("purelib")
    )

    def run(*command):
        variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        return subprocess.run(
            command, cwd=tmp_path, env=variables, check=True, capture_output=True, text=True
        ).stdout

    assert run(python, "-c", "import tactiled; print(tactiled.__file__)").startswith(str(tmp_path))
    assert "3 of 3 right" in run(tmp_path / "env/bin/tactile", "demo", "--touches", "3")
    expected = firmware().with_suffix(".hex").read_text()
    script = (
        "import pathlib, tactiled.tools.firmware as f; print(f.run_platformio(pathlib.Path('pio'), 'debian'))"
    )
    built = tmp_path / run(python, "-c", script).strip()
    assert built.with_suffix(".hex").read_text() == expected


def test_help_and_the_daemon_load_nothing_heavy():
    def loaded(code):
        script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
        return set(
            subprocess.run(
                [sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=True
            ).stdout.split()
        )

    assert not loaded("import tactiled.__main__") & {"numpy", "zmq"}
    assert loaded("import tactiled.daemon.loop") & {"onnxruntime", "sklearn", "torch", "pandas", "scipy"} == {
        "onnxruntime"
    }
