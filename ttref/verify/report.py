"""Verdicts for the terminal, as JSON and as a web page. Text from the tested code is always escaped."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from html import escape

from ttref.verify.catalogue import VERSION
from ttref.verify.verdict import STATUSES, Verdict

_SHOWN = 3  # failures of each function that the terminal gives in full
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em; color-scheme: light }
table { border-collapse: collapse } td, th { padding: .1em .8em; text-align: right; border-bottom: 1px solid #ddd }
td:first-child, th:first-child { text-align: left } .bad { color: #b00020; font-weight: 600 }
details { border-bottom: 1px solid #ddd; padding: .3em 0 } summary { cursor: pointer }
dl { display: grid; grid-template-columns: 7em 1fr; margin: .5em 1.2em } dt { color: #555 }
dd { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere } dd.replay { font-family: monospace }
"""


def summary(verdicts: Sequence[Verdict], strict: bool) -> str:
    counts, failing = Counter(v.status for v in verdicts), sum(v.fails_the_run(strict) for v in verdicts)
    excused = sum(v.is_failure for v in verdicts) - failing
    line = ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])
    note = f" {excused} of the failures are {'' if strict else 'hard or '}advisory cases, which do not count." * bool(
        excused
    )
    return f"{'FAILED' if failing else 'PASSED'}: {line} (catalogue version {VERSION}).{note}"


def _counts(verdicts: Sequence[Verdict]) -> dict[str, list[int]]:
    counts = Counter((v.function, v.status) for v in verdicts)
    return {v.function: [counts[v.function, status] for status in STATUSES] for v in verdicts}


def _details(verdict: Verdict) -> dict[str, str]:
    names = ("check", "expected", "got", "cause", "equation", "smallest", "input", "replay")
    return {name: text.strip() for name in names if (text := getattr(verdict, name))}


def _worst_first(verdicts: Sequence[Verdict]) -> list[Verdict]:
    return sorted((v for v in verdicts if v.is_failure), key=lambda v: ("basic", "hard", "advisory").index(v.level))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)


def as_text(verdicts: Sequence[Verdict], strict: bool) -> str:
    lines, seen, others = [], Counter[str](), []
    for verdict in _worst_first(verdicts):
        seen[verdict.function] += 1
        if seen[verdict.function] > _SHOWN:
            others.append(verdict.case)
            continue
        lines.append(f"{verdict.status.upper()} {verdict.case} ({verdict.level})")
        lines += [f"  {name:9}" + text.replace("\n", "\n" + " " * 11) for name, text in _details(verdict).items()]
        lines.append("")
    if others:
        lines += [f"Also failed (--json and --html give details): {', '.join(others)}", ""]
    for name, row in {"function": STATUSES, **_counts(verdicts)}.items():
        lines.append(f"{name:14}" + "".join(f"{cell or '.':>9}" for cell in row))
    return _printable("\n".join([*lines, "", summary(verdicts, strict)]))


def as_json(verdicts: Sequence[Verdict]) -> str:
    return json.dumps([{key: text for key, text in asdict(v).items() if text} for v in verdicts], indent=1)


def as_html(verdicts: Sequence[Verdict], strict: bool, title: str) -> str:
    def safe(text: str) -> str:
        return escape(_printable(text))

    rows = "".join(
        f"<tr><td>{name}</td>"
        + "".join(f'<td class="{"bad" if n >= 3 else "count"}">{count or ""}</td>' for n, count in enumerate(row))
        + "</tr>\n"
        for name, row in _counts(verdicts).items()
    )
    failures = "".join(
        f"<details{' open' * (n < _SHOWN)}><summary><span class=bad>{v.status}</span> {v.case} ({v.level})"
        + "</summary><dl>"
        + "".join(f"<dt>{name}</dt><dd class={name}>{safe(text)}</dd>" for name, text in _details(v).items())
        + "</dl></details>\n"
        for n, v in enumerate(_worst_first(verdicts))
    )
    declined = "".join(f"<li>{v.case}: {safe(v.got)}</li>" for v in verdicts if v.status == "declined")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>ttref: {safe(title)}</title><style>{_STYLE}</style></head><body>
<h1>{safe(title)}</h1><p>{summary(verdicts, strict)}</p>
<table><tr><th>function</th>{"".join(f"<th>{status}</th>" for status in STATUSES)}</tr>
{rows}</table>
{failures and "<h2>Failures</h2>" + failures}
{declined and f"<details><summary>Declined cases</summary><ul>{declined}</ul></details>"}
</body></html>
"""
