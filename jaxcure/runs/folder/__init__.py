"""The run folder: its format, and reading, writing and resuming one."""
