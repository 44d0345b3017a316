"""The figures of the CURE paper and the Automatic Statistician talk. See docs/papers.md."""
