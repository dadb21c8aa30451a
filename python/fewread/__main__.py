"""The `fewread` command, and `python -m fewread`."""

import os
import signal
import sys
from pathlib import Path

COMMAND = Path(__file__).parent / "bin" / "fewread"


def main() -> None:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the command would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, [str(COMMAND), *sys.argv[1:]])


if __name__ == "__main__":
    main()
