"""The `ttref` command. Each command imports the numerical code when it runs, so `--help` is instant."""

import sys

import typer

_BAD_INPUT = (ValueError, TypeError, IndexError, OverflowError, OSError, MemoryError)


def build_app() -> typer.Typer:
    """The application with all its commands."""
    from ttref.cli import cases, check, compress, expand, explain, info, verify

    app = typer.Typer(
        help="Tensor trains: check the paper's equations, verify TT codes, and compress data.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for command in (check.check, explain.explain, verify.verify, compress.compress, expand.expand, info.info):
        app.command()(command)
    app.add_typer(cases.app, name="cases")
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. Bad input ends in one line on stderr and exit status 2."""
    try:
        build_app()(arguments, prog_name="ttref")
    except _BAD_INPUT as error:
        typer.echo(f"ttref: {_one_line(error)}", err=True)
        sys.exit(2)


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines()) or type(error).__name__
