"""A kernel's structure as data, so that one compiled likelihood fits every kernel."""
