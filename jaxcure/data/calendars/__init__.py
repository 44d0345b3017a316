"""Dates as people write them, and horizons."""
