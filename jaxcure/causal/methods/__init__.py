"""The methods that score a direction. `registry` lists them by name."""
