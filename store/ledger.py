"""Which rows a store holds, known from its files' footers alone."""

from pathlib import Path

from store.files import read_footer
from store.holdings import Footer, Holdings, Key, require_no_repeats, union
from store.layout import Store
from store.locks import reading


class Ledger:
    """Of a table with a row for each graph. Files never change, so each footer is read once."""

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
        require_no_repeats(footers := self.footers(self.store.partition(self.table, key)))
        return union(footer.holdings for footer in footers.values())

    def partitions(self, model: str = "") -> list[Key]:
        """Every key, or at least those of one model's curves."""
        folders = self.store.folders(self.table, model)
        return sorted({each.key for folder in folders for each in self.footers(folder).values()})
