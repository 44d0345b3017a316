"""The program that `workbooks` starts to read one sheet, within a cap on its memory.

A sheet is held as a full rectangle, so one far cell can ask for more memory than there is, and
the library then ends the process. This runs as a script, to start without importing jaxcure.
"""

import gc
import io
import os
import pickle
import sys
from typing import Any

Merge = tuple[tuple[int, int], tuple[int, int]]
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def main() -> None:
    sys.path[:], memory, data, wanted = pickle.load(sys.stdin.buffer)
    import python_calamine

    gc.disable()
    _cap_memory(memory)
    try:
        reply: Any = _read(python_calamine.load_workbook(io.BytesIO(data)), data, wanted)
    except python_calamine.CalamineError as error:
        reply = str(error)
    sys.stdout.buffer.write(pickle.dumps(reply))
    sys.stdout.flush()
    os._exit(0)  # freeing every cell would only take time


def _cap_memory(more: int) -> None:
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (more if soft < 0 else min(soft, more), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _read(book: Any, data: bytes, wanted: str | None) -> tuple:
    """The visible sheets' names, the name of the one read, its rows and its merged ranges."""
    from python_calamine import MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    named = [sheet.name for sheet in sheets if sheet.name.lower() == (wanted or "").lower()]
    found: tuple = (None, [], [])
    for name in named if wanted else visible:
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            merges = sheet.merged_cell_ranges
        except MergedCellsNotSupported:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            merges = _merges_in_ods(data, name)
        rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
        if found[0] is None or (rows and not found[1]):
            found = name, rows, merges
        if sum(any(not isinstance(cell, str | None) for cell in row) for row in rows[:2000]) > 2:
            return visible, name, rows, merges
    return visible, *found


def _merges_in_ods(data: bytes, name: str) -> list[Merge]:
    import zipfile
    from xml.etree import ElementTree

    def count(element: Any, what: str) -> int:
        return int(element.get(f"{_TABLE}number-{what}", 1))

    content = zipfile.ZipFile(io.BytesIO(data)).read("content.xml")
    merges, row, is_ours = [], 0, False
    events = ElementTree.iterparse(io.BytesIO(content), ("start", "end"))
    for event, element in events if b"-spanned" in content else ():
        if event == "start" and element.tag == f"{_TABLE}table":
            row, is_ours = 0, element.get(f"{_TABLE}name") == name
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element if is_ours else ():
                down, across = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if down * across > 1:
                    merges.append(((row, column), (row + down - 1, column + across - 1)))
                column += count(cell, "columns-repeated")
            row += count(element, "rows-repeated")
            element.clear()
    return merges


if __name__ == "__main__":
    main()
