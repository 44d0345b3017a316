"""From a TOML file to checked settings and their variants."""
