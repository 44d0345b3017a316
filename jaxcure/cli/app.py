"""The `jaxcure` command. Commands import JAX only once they have something to compute."""

import atexit
import gc
import io
import sys
from collections import Counter
from typing import Any

import typer
from typer.core import TyperCommand

from jaxcure.cli.cause import cause
from jaxcure.cli.complete import complete
from jaxcure.cli.console import complain
from jaxcure.cli.demo import demo
from jaxcure.cli.explain import explain
from jaxcure.cli.forecast import forecast
from jaxcure.cli.interrupts import exit_at_once
from jaxcure.cli.run import run
from jaxcure.errors import InputError
from jaxcure.numerics.backends import backend_failure
from jaxcure.numerics.cache import enable_compilation_cache


class _Command(TyperCommand):
    """Refuses a second value for an option that takes one, which would silently replace it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                flag, can_adjust = option.opts[0], any(own.name == "given" for own in self.params)
                hint = "; to adjust for a column, use --given" * (
                    can_adjust and flag in ("--x", "--y")
                )
                raise InputError(f"{flag} takes one value, but is given {count} times{hint}")
        return super().parse_args(ctx, args)


app = typer.Typer(
    help="Which variable causes which, and what is going on in this data and what comes next.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: enable_compilation_cache())
for command in (demo, cause, explain, forecast, complete, run):
    app.command(cls=_Command)(command)


def main() -> None:
    """Run the command line, turning bad input into one line and exit status 2."""
    atexit.register(gc.freeze)  # collecting the libraries' objects at exit takes a quarter second
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with exit_at_once():
            sys.exit(app(sys.argv[1:] or ["--help"], prog_name="jaxcure", standalone_mode=False))
    except (InputError, OSError, typer.TyperException) as error:
        complain(getattr(error, "format_message", error.__str__)())
    except MemoryError:
        complain("there is not enough memory; use fewer rows or columns")
    except (RuntimeError, AssertionError) as error:
        if not (cause := backend_failure(error)):
            raise
        complain(cause)
    sys.exit(2)
