"""From a fitted model to its components, their sizes and plain English."""
