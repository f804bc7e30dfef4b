"""Evidence, from the whole file, against the layout. Each piece becomes a question."""

from ingest.readers.options import Options
from ingest.readers.tables.cells import plain_name
from ingest.readers.tables.doubts import columns, shape
from ingest.readers.tables.heading import named_ends
from ingest.readers.tables.layout import KONECT, Layout


def check(layout: Layout, options: Options) -> None:
    body = layout.body
    for evidence in _sought(layout, options):
        for cause, remedy in evidence(layout):
            raise body.question(cause, remedy, layout.heading)
    if not layout.is_header_sure:
        one, two = layout.heading[:2]
        raise body.question(
            f"{one!r} and {two!r} appear nowhere else, so they may be an edge or a header",
            "Say which, with --header or --no-header.",
            layout.heading,
        )


def _sought(layout: Layout, options: Options) -> list[shape.Evidence]:
    """What the file or the user has stated is not questioned."""
    is_stated = options.columns or any(map(KONECT.match, layout.body.comments))
    if is_stated or layout.kind != "edges" or layout.body.width < 3:
        return []
    # `start` may head times, and so may `from` where it follows other columns.
    source = plain_name(layout.name(layout.ends[0]))
    if named_ends(layout.heading) and source != "start":
        return [columns.other_ends] if source == "from" and layout.ends[0] else []
    of_shape = [] if options.layout else [shape.square, shape.incidence, shape.neighbours]
    return [*of_shape, columns.token, columns.other_ends, columns.not_nodes, columns.unnamed]
