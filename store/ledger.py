"""Which rows a store holds, known from its files' footers alone."""

from pathlib import Path

from store.errors import InputError
from store.files import Footer, read_footer
from store.keys import Holdings, Key, size, union
from store.layout import Store
from store.locks import reading


class Ledger:
    """Of `realizations` or `statistics`. Files never change, so each footer is read once."""

    def __init__(self, store: Store, table: str = "realizations") -> None:
        self.store, self.table = store, table
        self._footers: dict[Path, dict[Path, Footer]] = {}

    def footers(self, folder: Path) -> dict[Path, Footer]:
        if not self.store.exists():
            return {}
        known = self._footers.get(folder, {})
        with reading(self.store):
            self._footers[folder] = found = {
                path: known.get(path) or read_footer(path, self.table)
                for path in self.store.files(folder)
            }
        return found

    def holdings(self, *key: str) -> Holdings:
        folder = self.store.partition(self.table, key)
        parts = [footer.holdings for footer in self.footers(folder).values()]
        held = union(parts)
        if size(held) < sum(map(size, parts)):
            raise InputError(
                f"Files in {folder} repeat each other's rows. Run `python -m store verify "
                "--set-aside`, and from now on join stores with `python -m store merge`."
            )
        return held

    def partitions(self) -> list[Key]:
        footers = (self.footers(folder).values() for folder in self.store.folders(self.table))
        return sorted({footer.key for folder in footers for footer in folder})
