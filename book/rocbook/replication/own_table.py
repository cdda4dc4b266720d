"""Read a reader's own file. A replication has no report, so it refuses what needs cleaning."""

from roclib.study import read_plain_table as read_own_table

__all__ = ["read_own_table"]
