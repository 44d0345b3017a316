"""The links among all the columns of a table. `all_pairs` leads through the other modules."""

from jaxcure.causal.graph.export import edge_list, to_dot

__all__ = ["edge_list", "to_dot"]
