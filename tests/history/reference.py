"""A reference model: the expected tables, computed row by row from the guarantees."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from history.sources import get_key


class RejectedRunError(Exception):
    """The run must fail and change nothing."""


def check_keys(rows, may_repeat):
    keys = Counter(map(get_key, rows))
    if (None, None) in keys or (not may_repeat and any(n > 1 for n in keys.values())):
        raise RejectedRunError


@dataclass
class Table:
    columns: list | None = None  # None until the table exists
    rows: list = field(default_factory=list)
    allows_empty: bool = False

    def count_rows(self):
        return Counter(tuple(row.get(name) for name in self.columns) for row in self.rows)


@dataclass
class Incremental(Table):
    strategy: str = "append"
    on_schema_change: str = "append_new_columns"
    partitioned: bool = False
    keeps_first_day: bool = False  # merge_exclude_columns=['sold_on']
    window: tuple = ()

    def apply_run(self, state, full_refresh):
        rebuilds = full_refresh or self.columns is None
        stored = [] if rebuilds else self.rows
        batch = [dict(row) for row in state.rows]
        if self.strategy == "microbatch":
            batch = [row for row in batch if self.is_in_window(row)]
        elif stored:
            watermark = max(row["updated_at"] for row in stored)
            batch = [row for row in batch if row["updated_at"] > watermark]
        if self.strategy in ("merge", "delete+insert"):
            check_keys(batch, may_repeat=self.strategy == "delete+insert")
        columns = list(state.columns) if rebuilds else self.compute_next_columns(state.columns)
        rows = self.apply_batch(stored, batch)
        if stored and not rows and self.strategy == "insert_overwrite" and not self.allows_empty:
            raise RejectedRunError
        self.columns = columns
        self.rows = [{name: row.get(name) for name in columns} for row in rows]

    def is_in_window(self, row):
        return self.window[0] <= row["sold_on"] < self.window[1]

    def compute_next_columns(self, batch_columns):
        added = [name for name in batch_columns if name not in self.columns]
        kept = [name for name in self.columns if name in batch_columns]
        if self.on_schema_change == "sync_all_columns":
            return kept + added
        if self.on_schema_change == "append_new_columns":
            return self.columns + added
        if kept != self.columns:
            raise RejectedRunError
        return kept

    def apply_batch(self, stored, batch):
        if self.strategy == "merge":
            merged = {get_key(row): row for row in stored}
            for row in batch:
                old = merged.get(get_key(row), {})
                kept = {"sold_on": old["sold_on"]} if old and self.keeps_first_day else {}
                merged[get_key(row)] = old | row | kept
            return list(merged.values())
        return [row for row in stored if not self.is_replaced(row, batch)] + batch

    def is_replaced(self, row, batch):
        if self.strategy == "delete+insert":
            return get_key(row) in map(get_key, batch)
        if self.strategy == "insert_overwrite":
            return not self.partitioned or any(new["item"] == row["item"] for new in batch)
        return self.strategy == "microbatch" and self.is_in_window(row)


@dataclass
class Snapshot(Table):
    strategy: str = "check"
    dated: bool = False  # whether it has `updated_at`
    hard_deletes: str = "ignore"
    current_end: datetime | None = None

    def apply_run(self, state, full_refresh):
        check_keys(state.rows, may_repeat=False)
        if not state.rows and self.hard_deletes != "ignore" and not self.allows_empty:
            ends = [row["dbt_valid_to"] for row in self.rows if row["dbt_is_deleted"] == "False"]
            if self.current_end in ends:
                raise RejectedRunError
        if self.columns is None:
            self.columns = [*state.columns, "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"]
            self.columns += ["dbt_is_deleted"] * (self.hard_deletes == "new_record")
        added = [name for name in state.columns if name not in self.columns]
        self.columns += added

        current = {
            get_key(row): row for row in self.rows if row["dbt_valid_to"] == self.current_end
        }
        for row in state.rows:
            old = current.pop(get_key(row), None)
            updated_at = row["updated_at"] if self.dated else state.current_time
            if old is None or old["dbt_is_deleted"] == "True" or self.has_changed(old, row, added):
                latest = self.get_latest_time(row)
                start = updated_at if updated_at > latest else max(state.current_time, latest)
                self.close_version(old, start)
                self.open_version(row, updated_at, start, "False")
        for old in current.values() if self.hard_deletes != "ignore" else ():
            if old["dbt_is_deleted"] == "False":
                end = max(state.current_time, old["dbt_valid_from"])
                self.close_version(old, end)
                if self.hard_deletes == "new_record":
                    self.open_version(
                        {name: old.get(name) for name in state.columns},
                        state.current_time,
                        end,
                        "True",
                    )

    def has_changed(self, old, row, added):
        if self.strategy == "timestamp":
            return row["updated_at"] > old["dbt_updated_at"]
        return bool(added) or any(old.get(name) != value for name, value in row.items())

    def get_latest_time(self, row):
        versions = [old for old in self.rows if get_key(old) == get_key(row)]
        times = [old[name] for old in versions for name in ("dbt_valid_from", "dbt_valid_to")]
        return max((time for time in times if time != self.current_end), default=datetime.min)

    def close_version(self, old, end):
        if old is not None:
            old["dbt_valid_to"] = end

    def open_version(self, row, updated_at, start, is_deleted):
        times = {
            "dbt_updated_at": updated_at,
            "dbt_valid_from": start,
            "dbt_valid_to": self.current_end,
        }
        self.rows.append(row | times | {"dbt_is_deleted": is_deleted})
