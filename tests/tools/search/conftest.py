import itertools

import pytest

from queueloop.documents.read import read_document
from queueloop.tools.search.index import SearchIndex
from queueloop.tools.search.writer import IndexWriter


@pytest.fixture(scope="session")
def index_of(tmp_path_factory):
    """Makes an index of documents, given by source as text or bytes, and of tables, given by name."""
    folder, numbers = tmp_path_factory.mktemp("odd ?#% name"), itertools.count()

    def make(documents=None, **tables):
        path = folder / f"{next(numbers)}.sqlite"
        with IndexWriter(path) as writer:
            for source, content in (documents or {}).items():
                writer.add_document(
                    source, read_document(content.encode() if isinstance(content, str) else content)
                )
            for table, rows in tables.items():
                for number, row in enumerate(rows, 1):
                    writer.add_row(f"{table}.csv", f"{table}.csv:{number}", row)
        return SearchIndex(path)

    return make
