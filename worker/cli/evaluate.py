"""The `evaluate` command."""

import click
import msgspec

from worker.cli.options import cluster_options, option
from worker.cli.reading import Reporter, reading_options
from worker.cli.terminal import counted, print_json, print_table
from worker.errors import InputError
from worker.settings import ClusterSettings
from worker.sources.reader import ReadOptions, read_labelled


@click.command("evaluate")
@click.argument("source", metavar="FILE")
@option("--json", "as_json", is_flag=True, help="Print a JSON object for each method instead of the table.")
@cluster_options
@reading_options
def command(source: str, as_json: bool, clustering: ClusterSettings, reading: ReadOptions) -> None:
    """Score the default method and the papers' against each document's label.

    The methods are told the number of labels, or --clusters if that is given. Stories are scored too.
    """
    reporter = Reporter()
    records = reporter.read_window([source], read_labelled([source], reading, reporter))
    readable = [(document, label) for document, label in records if document.title or document.text]
    labelled = [(document, label) for document, label in readable if label]
    if not labelled:
        reporter.finish()
        raise InputError(f"no document of {source} has a label field (--column label=NAME names another)")
    if unlabelled := len(readable) - len(labelled):
        reporter.show(f"left out {counted(unlabelled, 'document')} with no label")

    from worker.evaluation.scores import compare

    documents, classes = zip(*labelled, strict=True)
    with reporter.progress("Clustering"):
        scores = list(compare(documents, classes, clustering))
    if as_json:
        for score in scores:
            print_json(msgspec.json.encode(score._asdict()))
    else:
        rows = [(name, k, *(f"{value:.3f}" for value in values)) for name, k, *values, _ in scores]
        title = f"{counted(len(documents), 'document')}, {counted(len(set(classes)), 'label')}"
        print_table(("method", "clusters", "θ", "AMI", "ARI", "seconds"), rows, title)
        click.echo(f"Stories, with each label taken as one event: B-cubed F1 {scores[0].stories_f1:.3f}")
    reporter.finish()
