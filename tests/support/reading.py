"""Reading files as the commands do, keeping the problems for a test to look at."""

import io

import openpyxl

from worker.sources.reader import ReadOptions, Report, read_documents


class Collected(Report):
    def __init__(self):
        super().__init__()
        self.messages = []
        self.remarks = []
        self.documents = []

    def show(self, message):
        self.messages.append(message)

    def remark(self, where, doubt):
        self.remarks.append(doubt)

    @property
    def ids(self):
        return [each.id for each in self.documents]


def read_sources(*sources, **options):
    result = Collected()
    result.documents = list(read_documents(sources, ReadOptions(**options), result))
    return result


def read_content(folder, name, content, **options):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sources(path, **options)


def xlsx(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "drafts" else "visible"
        for row in rows:
            sheet.append(row)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()
