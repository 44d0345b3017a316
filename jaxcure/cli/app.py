"""The `jaxcure` command. Commands import JAX only once they have something to compute."""

import io
import sys

import typer

from jaxcure.errors import InputError

app = typer.Typer(
    help="Which variable causes which, and what is going on in this data and what comes next.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    """Run the command line, turning bad input into one line and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="jaxcure")
    except (InputError, OSError) as error:
        print("jaxcure:", " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(2)
