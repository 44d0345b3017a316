"""The `jaxcure` command. Commands import JAX only once they have something to compute."""

import atexit
import gc
import io
import sys

import typer

from jaxcure.cli.cause import cause
from jaxcure.cli.console import complain
from jaxcure.cli.demo import demo
from jaxcure.cli.explain import explain
from jaxcure.cli.forecast import forecast
from jaxcure.cli.run import run
from jaxcure.errors import InputError
from jaxcure.numerics.cache import enable_compilation_cache

app = typer.Typer(
    help="Which variable causes which, and what is going on in this data and what comes next.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: enable_compilation_cache())
for command in (demo, cause, explain, forecast, run):
    app.command()(command)


def main() -> None:
    """Run the command line, turning bad input into one line and exit status 2."""
    atexit.register(gc.freeze)  # collecting the libraries' objects at exit takes a quarter second
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], prog_name="jaxcure", standalone_mode=False))
    except (InputError, OSError, typer.TyperException) as error:
        complain(getattr(error, "format_message", error.__str__)())
        sys.exit(2)
