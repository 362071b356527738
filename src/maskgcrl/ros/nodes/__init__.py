"""The executables of the graph. Each is wiring around a plain class."""

import signal
import sys

# Under `python -m` this runs before a node's slow imports. Until `run_node` takes the signals over
# there is nothing to stop or save, so Ctrl-C may end the process at once, with no traceback.
if sys.argv[:1] == ["-m"]:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
