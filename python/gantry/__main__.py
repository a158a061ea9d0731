"""The `gantry` command, which is also `python -m gantry`."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "gantry")
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["gantry", *sys.argv[1:]])


if __name__ == "__main__":
    main()
