"""These tests run on a bundle's own Python. .ci/windows builds one, and names them."""

import subprocess
import sys
from pathlib import Path

import pytest

BUNDLE = Path(sys.prefix).parent

collect_ignore_glob = [] if (BUNDLE / "Open SalScope.exe").exists() else ["test_*.py"]


@pytest.fixture(scope="session")
def bundle():
    return BUNDLE


@pytest.fixture(scope="session")
def command():
    """Run salscope.exe. It must succeed, or with `fails=True` fail without a traceback."""

    def run(*arguments, fails=False, **options):
        words = [BUNDLE / "salscope.exe", *map(str, arguments)]
        result = subprocess.run(words, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == int(fails), result.stderr
        return result

    return run
