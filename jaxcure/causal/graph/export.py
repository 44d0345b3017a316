"""The direct links of `cause_all_pairs`, for other tools."""

import numpy as np
import pandas as pd

from jaxcure.data.printable import plain

_CARRIED = ("link_probability", "direction_probability", "sign", "effect", "lower", "upper", "size")


def edge_list(pairs: pd.DataFrame) -> pd.DataFrame:
    """A row for each link, for `networkx.from_pandas_edgelist`. `source` is the likelier cause."""
    links = pairs[pairs["link"] == "direct"]
    is_forward = links["score"] >= 0
    edges = {
        "source": np.where(is_forward, links["x"], links["y"]),
        "target": np.where(is_forward, links["y"], links["x"]),
        "directed": (links["direction"] != "undecided").to_numpy(),
        "lag": links["lag"].abs().to_numpy(),
    }
    return pd.DataFrame(edges | {name: links[name].to_numpy() for name in _CARRIED})


def to_dot(pairs: pd.DataFrame) -> str:
    """Graphviz source. A line without an arrowhead is a link whose direction is not named."""
    names = pd.unique(pairs[["x", "y"]].to_numpy().ravel())
    lines = ["digraph links {", *(f"  {_quoted(name)};" for name in names)]
    for edge in edge_list(pairs).itertuples():
        words = [{1: "+", 0: "", -1: "-"}[edge.sign], f"lag {edge.lag}" * bool(edge.lag)]
        if edge.directed and pd.notna(edge.direction_probability):
            words.append(f"{edge.direction_probability:.0%}")
        style = (
            f'label="{" ".join(filter(None, words))}", penwidth={2 * edge.link_probability**2:.2f}'
        )
        style += "" if edge.directed else ", dir=none, style=dashed"
        lines.append(f"  {_quoted(edge.source)} -> {_quoted(edge.target)} [{style}];")
    return "\n".join([*lines, "}\n"])


def _quoted(name: object) -> str:
    text = plain(str(name)).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{text}"'
