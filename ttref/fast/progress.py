"""A progress bar on stderr that also says when Numba is compiling."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_COMPILING = "compiling kernels (first run only)"


@contextmanager
def progress_bar(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Yield `advance(description=None)`, which counts one of `total` steps and may rename the bar.

    Off a terminal there is no bar, only one line if compilation starts.
    """
    from numba.core import event
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    work = bar.add_task(description, total=total)
    compiling = bar.add_task(_COMPILING, total=None, visible=False, start=False)

    class CompilationListener(event.Listener):
        depth = 0  # a kernel compiles the kernels that it calls
        seen = False

        def on_start(self, _: event.Event) -> None:
            if not self.seen and not console.is_terminal:
                console.print(f"ttref: {_COMPILING}", highlight=False)
            self.seen = True
            self.depth += 1
            bar.start_task(compiling)
            bar.update(compiling, visible=True, refresh=self.depth == 1)

        def on_end(self, _: event.Event) -> None:
            self.depth -= 1
            bar.update(compiling, visible=self.depth > 0)

    def advance(description: str | None = None) -> None:
        bar.update(work, advance=1, description=description)

    with bar, event.install_listener("numba:compile", CompilationListener()):
        yield advance
