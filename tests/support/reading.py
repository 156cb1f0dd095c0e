"""Reading files as the commands do, keeping the problems for a test to look at."""

from worker.sources.reader import ReadOptions, Report, read_documents


class Collected(Report):
    def __init__(self):
        super().__init__()
        self.messages = []
        self.documents = []

    def show(self, message):
        self.messages.append(message)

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
