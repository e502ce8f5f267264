"""`ttref cases`: the grading of `ttref verify` through files, for codes in other languages."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ttref.cli.verify import HtmlFile, JsonFile, Only, Strict, report

app = typer.Typer(help="Grade a code in another language, through files.", no_args_is_help=True)


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(help="Made if it is missing.")],
    file_format: Annotated[Literal["npz", "mat"], typer.Option("--format")] = "npz",
    only: Only = None,
) -> None:
    """Write one file for each case."""
    from ttref.fast.progress import progress_bar
    from ttref.verify import cases
    from ttref.verify.exchange import save_case

    chosen = cases(only or ())
    folder.mkdir(parents=True, exist_ok=True)
    with progress_bar("writing cases", total=len(chosen)) as advance:
        for case in chosen:
            save_case(case, folder, f".{file_format}")
            advance()
    typer.echo(f"Wrote {len(chosen)} cases to {folder}. Answer NAME.{file_format} in NAME.answer.{file_format}.")


@app.command()
def grade(folder: Path, strict: Strict = False, json_file: JsonFile = None, html_file: HtmlFile = None) -> None:
    """Grade the answers written beside the cases. Exits 1 on a failure."""
    from ttref.cli.outputs import check_outputs
    from ttref.verify.exchange import grade_folder

    check_outputs(folder, json_file, html_file)
    report(grade_folder(folder), str(folder), strict, json_file, html_file)
