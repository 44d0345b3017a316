"""A small network that scores a pair, trained only on `jaxcure.data.simulate`."""
