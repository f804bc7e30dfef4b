import pytest

from ingest import read_network


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="net.txt", part="", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_network(tmp_path / name / part, **options)

    return write_and_read


@pytest.fixture
def edges():
    """Gives a network's edges as `{"a b": weight}`."""

    def of(network):
        pairs, weights = network.edge_list
        keys = (" ".join(sorted(network.names[pair])) for pair in pairs)
        return dict(zip(keys, weights.tolist(), strict=True))

    return of
