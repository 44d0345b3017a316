"""Every feature on a GPU beside the CPU."""
