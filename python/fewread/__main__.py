"""The `fewread` command, and `python -m fewread`."""

import os
import signal
import sys
from pathlib import Path

from . import _core
from ._call import TAKE_NETWORKS
from ._ranks import is_first_rank, together

COMMAND = Path(__file__).parent / "bin" / "fewread"


def run_here(words: list[str]) -> int:
    """With the command's messages and exit statuses."""
    try:
        return together(words[0], [], lambda: _core.command(words))
    except _core.InputError as error:
        status, message = 2, str(error)
    except KeyboardInterrupt:
        status, message = 130, "interrupted."
    except Exception as error:
        status, message = 3, f"could not finish: {error or type(error).__name__}"
    if not is_first_rank():
        return 0
    print(f"fewread: {message}", file=sys.stderr)
    return status


def main() -> None:
    words = sys.argv[1:]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
    # A verb that may need a PyTorch model stays in this process.
    if words[:1] and words[0] in TAKE_NETWORKS and not {"--help", "-h"} & set(words):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        sys.exit(run_here(words))
    os.execv(COMMAND, [str(COMMAND), *words])


if __name__ == "__main__":
    main()
