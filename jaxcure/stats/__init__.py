"""Statistics that the methods share: dependence, entropy, smoothing and two-sample tests."""
