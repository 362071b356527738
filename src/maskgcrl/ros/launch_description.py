"""A graph as JSON, for `launch/actions.py`, which runs in a Python that may lack our libraries.

Without arguments this prints what a graph takes. With a graph's name and a JSON object of its
arguments, it prints the nodes to start.
"""

import json
import sys
from dataclasses import asdict

from maskgcrl.core.errors import UserError
from maskgcrl.ros.graphs import ARGUMENTS, describe


def main() -> None:
    if not sys.argv[1:]:
        print(json.dumps(ARGUMENTS))
        return
    name, arguments = sys.argv[1:]
    try:
        graph = describe(name, json.loads(arguments))
    except (UserError, OSError) as error:
        sys.exit(str(error))
    print(json.dumps(asdict(graph)))


if __name__ == "__main__":
    main()
