"""Computing batches: in this process, in child processes, or on Dask workers."""
