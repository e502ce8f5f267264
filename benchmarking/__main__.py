import typer

from benchmarking.compare import compare
from benchmarking.report import report

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(report)
app.command()(compare)

if __name__ == "__main__":
    app(prog_name="python -m benchmarking")
