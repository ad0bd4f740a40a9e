"""What a double click runs. It has no console, so a failure is told in a message box."""

import ctypes
import sys
import traceback
from tempfile import TemporaryFile

ERROR_ICON = 0x10
MOST_SHOWN = 1500  # characters

with TemporaryFile("w+", encoding="utf-8") as output:
    sys.stdout = sys.stderr = output
    sys.argv.insert(1, "open")  # a study that is dropped on the launcher follows
    try:
        from salscope.app.cli.main import main

        main()
    except SystemExit as end:
        code = end.code
    except Exception:
        traceback.print_exc()
        code = 1
    sys.stdout = sys.stderr = None
    if code:
        output.seek(0)
        ctypes.windll.user32.MessageBoxW(None, output.read()[-MOST_SHOWN:], "SalScope", ERROR_ICON)
sys.exit(code)
