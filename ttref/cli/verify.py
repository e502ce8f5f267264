"""`ttref verify`: grade a TT code through its adapter."""

from pathlib import Path
from typing import Annotated, Any

import typer

Strict = Annotated[bool, typer.Option("--strict", help="Let hard cases fail the run too.")]
Only = Annotated[list[str] | None, typer.Option(help="A function, or names like 'round/*scale*'. May be repeated.")]
JsonFile = Annotated[Path | None, typer.Option("--json", help="Also write the results here.")]
HtmlFile = Annotated[Path | None, typer.Option("--html", help="Also write a web page here.")]


def verify(
    target: Annotated[str | None, typer.Argument(help="An adapter file, or a library such as quimb.")] = None,
    strict: Strict = False,
    json_file: JsonFile = None,
    html_file: HtmlFile = None,
    only: Only = None,
    timeout: Annotated[float, typer.Option(help="Seconds for one call.")] = 60.0,
    failures: Annotated[Path, typer.Option(help="The folder for failing inputs.")] = Path("ttref-failures"),
    template: Annotated[bool, typer.Option("--template", help="Write an adapter to TARGET, or print it.")] = False,
) -> None:
    """Grade a TT code on the catalogue of cases. Exits 1 on a failure."""
    from ttref import verify as kit
    from ttref.cli.outputs import check_outputs
    from ttref.fast.progress import progress_bar

    if template:
        return _write_template(target)
    if target is None:
        raise ValueError("name an adapter file or a library; `ttref verify --template FILE` writes an adapter")
    check_outputs(Path(target), json_file, html_file)
    if failures.exists() and not failures.is_dir():
        raise ValueError(f"{failures} is not a folder; choose another with --failures")
    with progress_bar(f"loading {target}", total=len(kit.cases(only or ()))) as advance:
        verdicts = kit.verify(
            target, only or (), timeout=timeout, failures=failures, callback=lambda v: advance(v.case)
        )
    return report(verdicts, target, strict, json_file, html_file)


def _write_template(target: str | None) -> None:
    from importlib.resources import files

    text = files("ttref.verify").joinpath("template.py").read_text("utf-8")
    if target is None:
        return typer.echo(text, nl=False)
    with open(target, "x", encoding="utf-8") as file:
        file.write(text)
    return typer.echo(f"Wrote {target}. Put your code in it, then run: ttref verify {target}")


def report(verdicts: list[Any], title: str, strict: bool, json_file: Path | None, html_file: Path | None) -> None:
    from ttref.io.files import writing
    from ttref.verify.report import as_html, as_json, as_text

    for path, text in ((json_file, as_json(verdicts)), (html_file, as_html(verdicts, strict, title))):
        if path is not None:
            with writing(path) as file:
                file.write(text.encode())
    typer.echo(as_text(verdicts, strict))
    if any(verdict.fails_the_run(strict) for verdict in verdicts):
        raise typer.Exit(1)
