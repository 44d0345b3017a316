"""`python -m jaxcure`."""

from jaxcure.cli.app import main

if __name__ == "__main__":
    main()
