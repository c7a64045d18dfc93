"""Install termino into .venv, if that is not done yet, and run it. This needs nothing but Python.

python3 bootstrap.py annotate examples/note.txt   any termino command
python3 bootstrap.py test                         the tests; further arguments go to pytest
python3 bootstrap.py install [EXTRA...]           install only, with these optional extras
"""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

MIN_PYTHON = (3, 14)
WHEEL_PYTHON = (3, 14)  # the version for which every compiled dependency has wheels
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def run_step(command: "list[str]", error_message: str) -> None:
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr):  # stdin and stdout are for the notes
        sys.exit(error_message)


def read_venv_version() -> "tuple[int, ...]":
    """Return the major and minor Python version of .venv, or () if there is no working environment."""
    config = VENV / "pyvenv.cfg"
    match = config.is_file() and re.search(r"^version\w* = (\d+)\.(\d+)", config.read_text("utf-8"), re.MULTILINE)
    return tuple(map(int, match.groups())) if match and Path(PYTHON).exists() else ()


def prepare_venv() -> None:
    """Create .venv. Recreate it if its Python is too old, or if the installation failed on another Python."""
    version = read_venv_version()
    is_installed = any(VENV.glob(".installed-*"))
    has_failed = not is_installed and (VENV / ".installing").exists() and version != sys.version_info[:2]
    is_obsolete = bool(version) and (version < MIN_PYTHON or has_failed)
    if is_obsolete:
        print("Replacing the Python {}.{} environment there.".format(*version), file=sys.stderr)
    if is_obsolete or not version or not any(Path(PYTHON).parent.glob("pip*")):
        command = [sys.executable, "-m", "venv", *(["--clear"] if is_obsolete else []), str(VENV)]
        run_step(command, f"Could not create {VENV}. On Debian or Ubuntu, run: sudo apt install python3-venv")


def describe_install_error() -> str:
    message = "Could not install termino: see pip's message above."
    if read_venv_version() == WHEEL_PYTHON:
        return message
    version = "{}.{}".format(*WHEEL_PYTHON)
    return (
        f"{message}\nIf a package failed to build: pyahocorasick and python-crfsuite have wheels for Python {version}, "
        f"and are compiled on other versions. Run the command with python{version}, which needs no compiler, or "
        "install a C and C++ compiler and Python's headers (Debian, Ubuntu: build-essential and python3-dev)."
    )


def install(extras: "list[str]") -> None:
    """A marker file in .venv records each extra that is installed, for this pyproject.toml in this directory."""
    state = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    markers = [VENV / f".installed-{name}-{state}" for name in ["termino", *extras]]
    if Path(PYTHON).exists() and all(marker.exists() for marker in markers):
        return
    print(f"Installing termino into {VENV} ...", file=sys.stderr)
    prepare_venv()
    (VENV / ".installing").touch()
    target = f"{ROOT}[{','.join(extras)}]" if extras else str(ROOT)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target]
    run_step(pip, describe_install_error())
    for marker in markers:
        marker.touch()


def main(arguments: "list[str]") -> int:
    if sys.version_info < MIN_PYTHON:
        sys.exit("termino needs Python {}.{} or newer, and this is {}.".format(*MIN_PYTHON, sys.version.split()[0]))
    if not arguments:
        sys.exit(__doc__)
    if arguments[0] == "install":
        install(arguments[1:])
        return 0
    if arguments[0] == "test":
        install(["test"])
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install([])
    command = [PYTHON, "-P", "-m", "termino", *arguments]
    return subprocess.call(command) if os.name == "nt" else os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
