"""Every command and the window, on a simulated study of the paper's size and on a tenth of it.

The studies are kept in FOLDER, so that a second run starts at once. It needs the `bench` extra.
Times are by the clock, and memory includes the workers'.
"""

import compileall
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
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
RELEASE_HEADINGS = ["Command", "Then, s", "Now, s", "Times as fast", "Then, MB", "Now, MB"]
CANCEL_AFTER_S = 4
POLLS_PER_SEARCH = 50  # for workers, which takes a while


def start(line, study, out, env=None):
    """As the window does."""
    shutil.rmtree(out, ignore_errors=True)
    words = [word.replace("STUDY", str(study)).replace("OUT", str(out)) for word in line.split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return psutil.Popen(
        [sys.executable, "-m", "salscope.app", "--events", *words], env=env, **pipes
    )


def measure(line, study, out, env=None):
    """Seconds, peak memory in MB, and the longest wait for progress."""
    process, heard_s = start(line, study, out, env), [time.monotonic()]
    Thread(target=lambda: heard_s.extend(time.monotonic() for _ in process.stdout)).start()
    peak_bytes, family = 0, [process]
    for poll in count():
        with suppress(psutil.NoSuchProcess):
            if poll % POLLS_PER_SEARCH == 0:
                family = [process, *process.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in family))
        time.sleep(0.02)
        if process.poll() is not None:
            break
    if process.returncode:
        sys.exit(f"salscope {line} failed.")
    end_s = time.monotonic()
    return end_s - heard_s[0], peak_bytes / 1e6, np.diff([*heard_s, end_s]).max()


def installed(checkout, folder):
    """The environment in which Python imports that checkout as `salscope`."""
    shutil.rmtree(folder, ignore_errors=True)
    for layer in ("app", "model", "capture", "resources"):
        shutil.copytree(checkout / layer, folder / "salscope" / layer)
    (folder / "salscope" / "__init__.py").touch()
    compileall.compile_dir(folder, quiet=1)
    return os.environ | {"PYTHONPATH": str(folder.resolve())}


def beside_release(checkout, folder, names, stimuli):
    """Both work on the same trials: the older writes the study, and this one gets a copy."""
    old_env = installed(checkout, folder / "old-code")
    new_env = installed(Path(__file__).resolve().parents[1], folder / "new-code")
    old, new, out = folder / f"old-{stimuli}", folder / f"new-{stimuli}", folder / "out"
    if not old.exists():
        code = "import sys, simulated_study as s; s.write_study(sys.argv[1], int(sys.argv[2]))"
        writing = [sys.executable, "-c", code, old.resolve(), str(stimuli)]
        subprocess.run(writing, cwd=checkout / "benchmarks", env=old_env, check=True)
    if not new.exists():
        shutil.copytree(old, new)
    measure(COMMANDS["info"], new, out, new_env)  # which migrates it
    rows = []
    for name in names:
        old_s, old_mb, _ = measure(COMMANDS[name], old, out, old_env)
        new_s, new_mb, _ = measure(COMMANDS[name], new, out, new_env)
        rows.append([name, old_s, new_s, old_s / new_s, round(old_mb), round(new_mb)])
        print(tabulate(rows[-1:], tablefmt="plain", floatfmt=".1f"), file=sys.stderr)
    return tabulate(rows, RELEASE_HEADINGS, "github", floatfmt=".1f")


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
@click.option(
    "--against",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="CHECKOUT",
    help="Time this older release beside the present one, and nothing else.",
)
@click.option("--stimuli", default=SIZES["full"], help="Of the study for --against.")
def main(folder, only, against, stimuli):
    names = [name for name in COMMANDS if name in only or not only]
    if against:
        print(beside_release(against, folder, names, stimuli))
        return
    for name, size in SIZES.items():
        if not (folder / name).exists():
            write_study(folder / name, size)
    if not (folder / "demo").exists():
        api.write_demo(folder / "demo")
    rows, out = [], folder / "out"
    for name in names:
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
