"""The Automatic Statistician: search for a kernel, describe it, criticise it and forecast.

`api` is the way in. Settings and observations can be checked without importing JAX.
"""
