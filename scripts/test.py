"""Set up, then run the tests. Arguments go to pytest.

With --quick, only those run that need no network and no stand-in for a device, on every core.
"""

import subprocess
import sys

from environment import ROOT, set_up

QUICK_FOLDERS = "annotation attention classic datasets evaluation geometry statistics stimuli study"
QUICK_FILES = """
    demo/test_canvas experiments/test_designs experiments/test_fields experiments/test_steps
    formats/test_migration formats/test_version_2 plus/test_kept plus/test_scanpath_metrics
    recording/test_machine recording/test_plan recording/test_poses training/test_loop
    video/test_clip window/test_going_on window/test_help window/test_messages window/test_view
"""
QUICK = [
    *("--numprocesses", "auto", "--dist", "loadfile"),
    *(f"tests/{folder}" for folder in QUICK_FOLDERS.split()),
    *(f"tests/{file}.py" for file in QUICK_FILES.split()),
]

if __name__ == "__main__":
    words = [word for each in sys.argv[1:] for word in (QUICK if each == "--quick" else [each])]
    sys.exit(subprocess.call([set_up(for_tests=True), "-P", "-m", "pytest", *words], cwd=ROOT))
