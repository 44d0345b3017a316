"""The published methods that CURE is compared with. Each has `weigh(pairs) -> evidence`."""
