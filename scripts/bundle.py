"""Set up, then build the portable Windows bundle. `--help` lists the options."""

import subprocess
import sys

from environment import ROOT, set_up

if __name__ == "__main__":
    sys.exit(subprocess.call([set_up(for_tests=True), ROOT / "scripts/bundling", *sys.argv[1:]]))
