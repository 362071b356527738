"""New trials of a finished run's policy file, for a run that has no checkpoint to resume."""

import json
import sys
from pathlib import Path

from maskgcrl.core.errors import UserError
from maskgcrl.evaluation.results import conclude
from maskgcrl.learning.compute import use_threads


def main(folder: str, trials: str, threads: str) -> None:
    """`trials` is JSON: null for the task's own number."""
    use_threads(int(threads))
    try:
        conclude(Path(folder), json.loads(trials))
    except (UserError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
