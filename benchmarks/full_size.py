"""Every command and the window, on a simulated study of the paper's size and on a tenth of it.

The studies are kept in FOLDER, so that a second run starts at once. It needs the `bench` extra.
"""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Thread

import click
import numpy as np
import psutil
from simulated_study import write_study
from tabulate import tabulate

from salscope.app import api
from salscope.app.exchange.formats import WRITERS

SIZES = {"tenth": 60, "full": 600}
COMMANDS = {
    "info": "info STUDY",
    "new": "new OUT --stimuli STUDY/stimuli",
    "prepare": "prepare STUDY",
    "maps": "maps STUDY --out OUT",
    "quality": "quality STUDY",
    "regions": "regions STUDY --out OUT/regions.csv",
    "findings": "findings STUDY",
    "evaluate": "evaluate STUDY --model equator",
    "figures": "figures STUDY --kind map --out OUT",
    "replay": "replay STUDY --stimulus 7 --speed 4 --out OUT/replay.mp4",
    "report": "report STUDY --out OUT/report.html",
    **{f"export {name}": f"export STUDY --format {name} --out OUT" for name in WRITERS},
    "train salgail": "train STUDY --model salgail --cycles 3 --minutes 0 --out OUT",
    "train salgail-plus": "train STUDY --model salgail-plus --cycles 3 --minutes 0 --out OUT",
}
HEADINGS = ["Command", "A tenth, s", "Full, s", "Growth", "Peak, MB", "Silence, s", "Cancel, s"]
CANCEL_AFTER_S = 4


def start(line, study, out):
    """As the window does."""
    shutil.rmtree(out, ignore_errors=True)
    words = [word.replace("STUDY", str(study)).replace("OUT", str(out)) for word in line.split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return psutil.Popen([sys.executable, "-m", "salscope.app", "--events", *words], **pipes)


def measure(line, study, out):
    """Of the whole process: CPU seconds, peak memory in MB, and the longest wait for progress."""
    process, heard_s = start(line, study, out), [time.monotonic()]
    Thread(target=lambda: heard_s.extend(time.monotonic() for _ in process.stdout)).start()
    cpu_s = peak_bytes = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            cpu_s = sum(process.cpu_times()[:4])
            peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"salscope {line} failed.")
    return cpu_s, peak_bytes / 1e6, np.diff([*heard_s, time.monotonic()]).max()


def cancelling_s(line, study, out):
    """From the order to the end of the process. None if it was over by then."""
    process = start(line, study, out)
    Thread(target=process.stdout.read).start()
    with suppress(psutil.TimeoutExpired):
        process.wait(CANCEL_AFTER_S)
        return None
    ordered_s = time.monotonic()
    process.stdin.write(b"cancel\n")
    process.stdin.flush()
    process.wait()
    return time.monotonic() - ordered_s


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, type=click.Choice([*COMMANDS, "window"]))
def main(folder, only):
    for name, stimuli in SIZES.items():
        if not (folder / name).exists():
            write_study(folder / name, stimuli)
    if not (folder / "demo").exists():
        api.write_demo(folder / "demo")
    rows, out = [], folder / "out"
    for name in (name for name in COMMANDS if name in only or not only):
        (tenth_s, *_), (full_s, peak_mb, silence_s) = (
            measure(COMMANDS[name], folder / size, out) for size in SIZES
        )
        cancel_s = cancelling_s(COMMANDS[name], folder / "full", out)
        rows.append([name, tenth_s, full_s, full_s / tenth_s, round(peak_mb), silence_s, cancel_s])
        print(tabulate(rows[-1:], tablefmt="plain", floatfmt=".1f"), file=sys.stderr)
    print(tabulate(rows, HEADINGS, "github", floatfmt=".1f"))
    if "window" in only or not only:
        from window import time_window

        print("\n" + time_window({name: folder / name for name in ("demo", "full")}))


if __name__ == "__main__":
    main()
