"""Prints parameters.md from the nodes' settings: python docs/write_parameters.py"""

from pydantic.fields import FieldInfo

from maskgcrl.cli.flags import typed_default
from maskgcrl.ros.graphs import ARGUMENTS, NODES
from maskgcrl.ros.settings import GraphSettings

HEAD = """\
# Parameters

Each is an argument of [the graphs](graph.md), as `name:=value`, and a read-only ROS parameter of
the nodes that it is listed under. Tasks, agents and hardware set defaults of their own over these,
and a policy brings the settings that it was trained with.
"""


def row(name: str, field: FieldInfo) -> str:
    default = typed_default(field)
    return f"| `{name}` | {default and f'`{default}`'} | {ARGUMENTS[name]} |"


def page() -> str:
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in ARGUMENTS:
        nodes = tuple(f"`{node}`" for node, kind in NODES.items() if name in kind.model_fields)
        groups.setdefault(nodes, []).append(row(name, GraphSettings.model_fields[name]))
    parts = [HEAD]
    for nodes in sorted(groups, key=lambda nodes: (-len(nodes), nodes)):
        title = "Every node" if len(nodes) == len(NODES) else ", ".join(nodes) or "The graph alone"
        head = f"## {title}\n\n| Name | Default | Meaning |\n|---|---|---|"
        parts.append("\n".join([head, *groups[nodes], ""]))
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
