import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import core

DISCRETISE = """
import os
import numpy as np
from core.rules import discretisation, scan_kernel
assert not os.access(os.path.dirname(scan_kernel.__file__), os.W_OK)
[found] = discretisation.discretise(np.arange(20.0)[:, None], np.arange(20) // 10)
stats = scan_kernel.scan_sorted.stats
print(found.cuts(0), "compiled" if stats.cache_misses else "loaded", scan_kernel.__file__)
"""
# Permissions bind root only without its right to override them.
AS_ANY_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's permissions and cache folder")
def test_compilation_is_cached_when_the_install_folder_is_read_only(tmp_path):
    install, cache = tmp_path / "install", tmp_path / "cache"
    shutil.copytree(
        core.__path__[0], install / "core", ignore=shutil.ignore_patterns("__pycache__")
    )
    installed = sorted([install, *install.rglob("*")])
    for path in installed:
        path.chmod(0o555)
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}

    def launch():
        return subprocess.check_output(
            [*AS_ANY_USER * (os.geteuid() == 0), sys.executable, "-c", DISCRETISE],
            cwd=install,
            env=environment | {"XDG_CACHE_HOME": str(cache)},
            text=True,
        ).strip()

    kernel = Path(install, "core/rules/scan_kernel.py")
    assert [launch(), launch()] == [f"(9.5,) compiled {kernel}", f"(9.5,) loaded {kernel}"]
    assert any(cache.rglob("*.nbc"))
    assert sorted([install, *install.rglob("*")]) == installed
