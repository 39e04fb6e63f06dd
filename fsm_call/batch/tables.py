"""Read the rows of a CSV or TSV file of prompts."""

import csv
import io
import logging
import re
from collections.abc import Iterator

from fsm_call import limits
from fsm_call.errors import InputError

DELIMITERS = ",;\t"
TITLE_ROWS = 20
_FIELDS = ("prompt", "id", "context", "now")


def columns_of(cells: list[str]) -> dict[str, int]:
    return {cell.strip().lower(): index for index, cell in enumerate(cells)}


def table_rows(text: str, name: str, delimiters: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each with its line. The header is the first row with a `prompt` cell, and its delimiter gives it that cell."""
    csv.field_size_limit(limits.PROMPT_FILE_BYTES)
    stream, skipped = io.StringIO(text, newline=""), 0
    for skipped, line in zip(range(1, TITLE_ROWS + 1), stream, strict=False):  # noqa: B007
        splits = [(next(csv.reader([line], delimiter=mark, skipinitialspace=True), []), mark) for mark in delimiters]
        if headers := [split for split in splits if "prompt" in columns_of(split[0])]:
            break
    else:
        raise InputError(f'{name}: line 1: no header row has a "prompt" column')
    header, delimiter = max(headers, key=lambda split: len(split[0]))
    columns = columns_of(header)
    for key in _FIELDS:
        if sum(cell.strip().lower() == key for cell in header) > 1:
            raise InputError(f'{name}: line {skipped}: has more than one "{key}" column')
    for key in columns.keys() & {"tools", "functions"}:
        logging.getLogger(__name__).warning(
            '%s: the "%s" column is ignored; only JSON and YAML records have it', name, key
        )
    if delimiter == "\t" or len(header) == 1:
        rows = _loosely_quoted(stream.read(), skipped + 1, "\t" * (len(header) > 1), name)
    else:
        rows = _strictly_quoted(stream, skipped + 1, delimiter, name)
    for number, row in rows:
        if number == skipped + 1 and columns_of(row).get("prompt", columns["prompt"]) != columns["prompt"]:
            raise InputError(f'{name}: lines {skipped} and {number} both have a "prompt" cell; keep one header')
        if any(cell.strip() for cell in row[len(header) :]):
            raise InputError(
                f"{name}: line {number}: has more cells than the header; put a cell with {delimiter!r} in quotes"
            )
        if header[-2:] == [header[columns["prompt"]], ""] and "".join(row[len(header) - 1 :]).strip():
            cause = "has text after the prompt, in a column with no name; if it is a part of it, put it in quotes"
            logging.getLogger(__name__).warning("%s: line %d: %s", name, number, cause)
        if any(cell.strip() for cell in row) and row != header:
            if len(row) <= columns["prompt"]:
                raise InputError(f'{name}: line {number}: ends before the "prompt" column')
            cells = [cell.strip().replace("\r\n", "\n") for cell in row] + [""] * len(header)
            yield number, {key: cells[columns[key]] for key in _FIELDS if key in columns}


def _strictly_quoted(stream: io.StringIO, first: int, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    rows, number = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True), first
    try:
        for row in rows:
            yield number, row
            number = first + rows.line_num
    except csv.Error as error:
        raise InputError(f"{name}: line {number}: broken quoting: {error}") from None


def _loosely_quoted(text: str, number: int, tab: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Where no comma needs quotes, people and programs leave them out. So only those around a whole cell count."""
    padding = " " if tab else " ,;\t"  # a spreadsheet may fill a row with empty cells
    cell = rf'(?: *"((?:[^"]++|"")*+)"[{padding}]*|[{padding}]*|([^{tab}\r\n]*))({tab}{"|" * bool(tab)}\r\n?|\n|\Z)'
    row, lines = [], 0
    for found in re.finditer(cell, text):
        if "\n" in (found[1] or "") and tab in found[1]:
            cause = "a quoted cell runs over several lines, and is read as one; if those are rows, close its quote"
            logging.getLogger(__name__).warning("%s: line %d: %s", name, number + lines, cause)
        row.append((found[1] or "").replace('""', '"') + (found[2] or ""))
        lines += len(re.findall(r"\r\n?|\n", found[0]))
        if found[3] != "\t":
            yield number, row
            row, number, lines = [], number + lines, 0
