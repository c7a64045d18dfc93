"""bootstrap.py replaces an unusable environment, and explains a failed build."""

import importlib.util
import sys
from pathlib import Path

import pytest

CURRENT_VERSION = "{}.{}.0".format(*sys.version_info)


@pytest.fixture
def load_bootstrap(tmp_path):
    """Loads the script with a .venv of this Python version that holds these marker files."""

    def load(version, *marker_names):
        spec = importlib.util.spec_from_file_location("bootstrap", Path(__file__).parent.parent / "bootstrap.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.VENV, module.PYTHON = tmp_path, str(tmp_path / "python")
        (tmp_path / "pyvenv.cfg").write_text(f"home = /usr/bin\nversion = {version}\n")
        for name in ("python", "pip", *marker_names):
            (tmp_path / name).touch()
        return module

    return load


@pytest.mark.parametrize(
    ("version", "marker_names", "expected_clear_count"),
    [
        ("3.11.7", [".installed-termino-0"], 1),
        ("3.99.0", [".installing"], 1),
        ("3.99.0", [".installing", ".installed-termino-0"], 0),
        ("3.99.0", [], 0),
        (CURRENT_VERSION, [".installing"], 0),
    ],
)
def test_only_an_old_or_failed_environment_is_replaced(load_bootstrap, version, marker_names, expected_clear_count):
    bootstrap, commands = load_bootstrap(version, *marker_names), []
    bootstrap.run_step = lambda command, _message: commands.append(command)
    bootstrap.prepare_venv()
    assert sum("--clear" in command for command in commands) == expected_clear_count


@pytest.mark.parametrize(("version", "expected"), [("3.14.8", False), ("3.15.1", True)])
def test_a_failed_installation_without_wheels_names_the_alternatives(load_bootstrap, version, expected):
    message = load_bootstrap(version).describe_install_error()
    assert ("python3.14" in message and "compiler" in message) == expected
