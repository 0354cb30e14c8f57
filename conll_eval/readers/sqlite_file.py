"""An SQLite file with one JSON object in each row of the table `data`, as the Java library saves a data set."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from conll_eval.errors import InputError
from conll_eval.readers.base import ReadContext, Reader
from conll_eval.readers.json_file import parse_line
from conll_eval.readers.records import Record, build_record, open_records
from conll_eval.schema.table_file import TableFile


def open_reader(file: TableFile, context: ReadContext) -> Reader:
    """Return a reader of `file`. Each row counts as one line."""
    return open_records(file.name, read_records(file), context)


def read_records(file: TableFile) -> Iterator[Record]:
    """Yield the JSON object of each row. The database is opened read-only."""
    path = file.file
    if not isinstance(path, (str, os.PathLike)) or not os.path.isfile(path):
        raise InputError("an SQLite database cannot be read from a stream", "Give its path", location=file.name)
    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'data'").fetchone():
                raise sqlite3.DatabaseError("it has no table named data")
            for number, (text,) in enumerate(database.execute("SELECT json FROM data ORDER BY rowid"), 1):
                yield build_record(number, parse_line(text, file.name, number))
    except sqlite3.Error as error:
        message = f"this SQLite database is not a complete data set in the Java library's format: {error}"
        raise InputError(message, "Give one with a JSON object in each row of data.json", location=file.name) from None
