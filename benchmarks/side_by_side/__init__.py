"""jaxcure beside its peers: accuracy, time and memory, and how far each is from the floor."""
