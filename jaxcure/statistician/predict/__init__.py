"""From fitted models to predictive distributions."""
