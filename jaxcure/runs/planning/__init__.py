"""From a config to items, jobs and batches."""
