"""The ``ballpass`` command.

Command modules import the library inside their functions, so that ``--help`` stays instant.
"""

import logging
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from ballpass.cli import commands
from ballpass.cli.console import say
from ballpass.errors import BallpassError

app = typer.Typer(
    help="Tell from a vibration recording whether a rolling bearing is damaged, and where.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ballpass {version('ballpass')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


for _module in pkgutil.iter_modules(commands.__path__):
    app.command()(getattr(import_module(f"{commands.__name__}.{_module.name}"), _module.name))


def main() -> None:
    """Run the command. Bad input ends in one message and exit status 2."""
    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe cannot encode every channel name or unit.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logger = logging.getLogger("ballpass")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    try:
        app(prog_name="ballpass")
    except BallpassError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except MemoryError:
        say("Error: there is not enough memory. Use one channel, or a shorter recording.")
        sys.exit(2)
