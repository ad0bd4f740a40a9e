"""What a report or a crash log says of this computer, and what it leaves out."""

import platform
import re
from pathlib import Path

PACKAGES = "salscope av numpy openvr PyOpenGL pyopenxr PySide6-Essentials sounddevice torch".split()  # noqa: SIM905
# Also in Windows' short form, and with the doubled backslashes of an error's repr.
USER_FOLDER = re.compile(r"([\\/](?:Users|home|media)[\\/]+)[^\\/\n\"]+", re.IGNORECASE)


def describe_system() -> str:
    from importlib.metadata import distributions

    versions = (
        f"{each.name} {each.version}" for name in PACKAGES for each in distributions(name=name)
    )
    system = f"Python {platform.python_version()} on {platform.platform()}"
    return f"{system}\n{', '.join(dict.fromkeys(versions))}"


def anonymous(text: str) -> str:
    """Without the user's name in any path."""
    if name := Path.home().name:
        text = re.sub(rf"(?<=[\\/]){re.escape(name)}(?!\w)", "USER", text, flags=re.IGNORECASE)
    return USER_FOLDER.sub(r"\1USER", text)
