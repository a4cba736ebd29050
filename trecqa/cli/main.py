"""The `trecqa` command. A command's module is imported only when it runs, to keep start-up short."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from trecqa import progress
from trecqa.cli.guarding import guarded
from trecqa.cli.output import note, progress_bar, say
from trecqa.errors import TrecqaError
from trecqa.parallel import relax_collector

# Each command is the function `module.function` in this package, in the order of the help.
COMMANDS = {
    "index": "indexing.index",
    "embed": "indexing.embed",
    "tag": "indexing.tag",
    "remove": "indexing.remove",
    "status": "upkeep.status",
    "check": "upkeep.check",
    "compact": "upkeep.compact",
    "models": "upkeep.models",
    "ask": "answering.ask",
    "search": "searching.search",
    "sentences": "searching.sentences",
    "similar": "searching.similar",
    "show": "viewing.show",
    "open": "viewing.open_",
    "run qa": "answering.run_qa",
    "run search": "search_runs.run_search",
    "run filter": "filter_runs.run_filter",
    "eval qa": "evaluating.eval_qa",
    "eval search": "evaluating.eval_search",
    "eval filter": "evaluating.eval_filter",
    "report qa": "reports.report_qa",
    "report filter": "reports.report_filter",
    "report classes": "reports.report_classes",
    "topic add": "topics.add",
    "topic list": "topics.show",
    "topic remove": "topics.remove",
    "topic import": "topics.import_",
    "topic export": "topics.export",
    "classify": "topics.classify",
    "filter": "inbox.filter_",
    "inbox": "inbox.inbox",
    "judge": "inbox.judge",
    "split": "inbox.split",
    "review": "reviewing.review",
    "vocab add": "vocabularies.add",
    "vocab list": "vocabularies.show",
    "vocab remove": "vocabularies.remove",
    "serve": "serving.serve",
    "mcp": "serving.mcp",
}
GROUPS = {
    "": "Cited answers, sentence search and adaptive filtering over your own documents.",
    "run": "Write a TREC run.",
    "eval": "Score TREC runs.",
    "report": "Draw why a run did what it did, on one HTML page.",
    "topic": "Keep standing topics, which fill the inbox.",
    "vocab": "Load phrases, MeSH or your own names.",
}


class Group(TyperGroup):
    def __init__(self, name: str) -> None:
        super().__init__(
            name=name,
            help=GROUPS[name],
            params=[] if name else _own_options(),
            no_args_is_help=True,
            rich_markup_mode=None,
            context_settings={"help_option_names": ["-h", "--help"]},
        )
        self.prefix = f"{name} ".lstrip()

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if near := get_close_matches(args[0], names, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: Any) -> list[str]:
        paths = (path.removeprefix(self.prefix) for path in COMMANDS if path.startswith(self.prefix))
        return list(dict.fromkeys(path.split()[0] for path in paths))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        if (path := self.prefix + cmd_name) in GROUPS:
            return Group(path)
        from trecqa.cli.options import Command

        module, function = COMMANDS[path].split(".")
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        command = getattr(import_module(f"trecqa.cli.{module}"), function)
        app.command(cmd_name, cls=Command)(guarded(command, writes_run=self.name == "run"))
        return typer.main.get_command(app)


def _own_options() -> list[Any]:
    """`--version`, and the two of typer's that set up completion in a shell."""
    app = typer.Typer(rich_markup_mode=None)
    option = typer.Option(
        "--version", "-V", callback=_version, is_eager=True, help="Show the version and exit."
    )

    @app.command()
    def options(version: Annotated[bool, option] = False) -> None: ...

    return typer.main.get_command(app).params


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"trecqa {version('trecqa')}")
        sys.exit(0)


def main() -> None:
    _version(sys.argv[1:] == ["--version"])  # before any option is parsed, which imports Pydantic
    relax_collector()
    # Idle OpenBLAS threads spin for 2**this cycles. By default they burn 40 ms of a core as NumPy is imported.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal's encoding may lack a document's letters
    try:
        run()
    finally:
        gc.freeze()  # spares the interpreter a last sweep of everything as it exits


def run(arguments: list[str] | None = None) -> None:
    """One command, by default this process's. It always ends in `SystemExit`."""
    progress.listener.set(progress_bar)
    try:
        Group("").main(arguments, prog_name="trecqa")
    except KeyboardInterrupt:
        sys.exit(130)
    except (TrecqaError, OSError) as error:
        note(f"trecqa: {' '.join(str(error).splitlines())}")
        sys.exit(1)
