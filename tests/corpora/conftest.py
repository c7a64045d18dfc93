import pytest

from termino.corpora import read_corpus


@pytest.fixture
def read(tmp_path):
    """Writes files, given by name, and reads their folder."""

    def read(files, schema=None):
        for name, content in files.items():
            path = tmp_path / "corpus" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corpus(tmp_path / "corpus", schema)

    return read
