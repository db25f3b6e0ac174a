"""Set up the course in .venv, then start it.

python start.py [FOLDER]    open the lessons in JupyterLab (also takes --port N, --no-browser)
python start.py test [...]  run the tests and the solved lessons; further arguments go to pytest
python start.py setup       only install
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

# An old Python must be able to parse this file to get here, so it uses no syntax newer than 3.6.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        "The course needs Python 3.11 or newer, and this is an older one.\n"
        "Get one from https://www.python.org/downloads/ and run start.py with it."
    )

ROOT = Path(__file__).resolve().parent
REQUIREMENTS = ROOT / "requirements.txt"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
INSTALLED = VENV / "rlcourse-installed"  # holds the fingerprint of the last finished set-up
UNFINISHED = VENV / "rlcourse-unfinished"  # exists from making .venv until it is complete
EXTENSION = "rlcourse/views/extension/**/*.*"  # copied into .venv, unlike the rest of the package
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def fingerprint() -> str:  # a SyntaxError here means Python 2: the course needs Python 3.11+
    """What an installation depends on: the files that it reads, and where the clone lies."""
    files = [REQUIREMENTS, ROOT / "pyproject.toml", *sorted(ROOT.glob(EXTENSION))]
    inputs = b"".join(file.read_bytes() for file in files) + bytes(ROOT)
    return hashlib.sha256(inputs).hexdigest()


def make_empty_environment() -> None:
    VENV.mkdir(exist_ok=True)
    UNFINISHED.touch()
    # An interrupted pip leaves half-written packages that it later takes for whole ones.
    for folder in (PYTHON.parent, VENV / "lib"):
        shutil.rmtree(folder, ignore_errors=True)
    venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")


def pip_has_own_source() -> bool:
    """Whether a configuration file or variable points pip at an index or a wheel folder."""
    settings = subprocess.check_output([PYTHON, "-m", "pip", "config", "list"])
    source = rb"^(global|install|:env:)\.(index-url|extra-index-url|find-links)='[^']"
    return re.search(source, settings, re.MULTILINE) is not None


def pip_install(*arguments: str) -> None:
    subprocess.run([PYTHON, "-m", "pip", "install", *arguments], cwd=ROOT, check=True)


def set_up() -> None:
    if PYTHON.exists() and INSTALLED.exists() and INSTALLED.read_text() == fingerprint():
        return
    print(f"Installing the course into {VENV}. This takes a few minutes, once.", flush=True)
    INSTALLED.unlink(missing_ok=True)
    if UNFINISHED.exists() or not PYTHON.exists():
        make_empty_environment()
    if sys.platform == "linux" and not pip_has_own_source():
        # PyPI's torch for Linux brings gigabytes of CUDA, which the course does not need.
        (torch,) = re.findall(r"^torch==\S+", REQUIREMENTS.read_text(), re.MULTILINE)
        pip_install("--no-deps", "--index-url", TORCH_CPU_INDEX, torch)
    pip_install("--requirement", REQUIREMENTS.name, "--editable", ".")
    UNFINISHED.unlink(missing_ok=True)
    INSTALLED.write_text(fingerprint())


def hand_over_to(*arguments: str) -> None:
    """Become .venv's Python, which from here on answers Ctrl-C and gives the exit status."""
    command = [str(PYTHON), *arguments]
    if sys.platform == "win32":  # which has no real exec
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def main(arguments: list[str]) -> None:
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return
    try:
        set_up()
    except KeyboardInterrupt:
        sys.exit("\nSet-up was interrupted. Run the same command again to finish it.")
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"\nSet-up failed: {error}\nSee docs/install.md, then run the same command again.")
    if arguments[:1] in (["test"], ["tests"]):  # or the slip would copy the lessons into tests/
        os.chdir(ROOT)
        hand_over_to("-m", "pytest", "--numprocesses=auto", *arguments[1:])
    elif arguments[:1] != ["setup"]:
        hand_over_to("-m", "rlcourse.cli", "start", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
