"""Replies that are kept, in a private SQLite file, so that no request is paid for twice."""

import sqlite3
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from notespan.errors import InputError, NotespanError, UsageError
from notespan.llm.chat import Reply, Tokens

_REPLIES_IN_MEMORY = 10_000


class Database:
    """One table in a private SQLite file, which is locked against other processes until it is closed."""

    def __init__(self, path: Path | None, columns: str) -> None:
        self._path = path
        self._lock = threading.Lock()
        if path:
            with suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)
        self._connection = sqlite3.connect(
            path or ":memory:", timeout=0.3, isolation_level=None, check_same_thread=False
        )
        try:
            for setting in ("locking_mode=EXCLUSIVE", "journal_mode=WAL", "synchronous=NORMAL"):
                self._execute(f"PRAGMA {setting}")
            self._execute("BEGIN EXCLUSIVE")
            self._execute(f"CREATE TABLE IF NOT EXISTS rows ({columns})")
            self._execute("COMMIT")
        except BaseException:
            self._connection.close()
            raise

    def _execute(self, statement: str, values: Sequence[object] = ()) -> Any:
        """The first row, if there is one."""
        try:
            with self._lock:
                return self._connection.execute(statement, values).fetchone()
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from None

    def _explain(self, error: sqlite3.DatabaseError) -> NotespanError | OSError:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith("SQLITE_BUSY") and self._path:
            return UsageError(f"another run is using {self._path.parent}. Wait for it, or choose another -o.")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) and self._path:
            return InputError(f"{self._path} is damaged. Delete {self._path.parent} to start again.")
        full = code.startswith(("SQLITE_FULL", "SQLITE_IOERR"))
        return OSError(0, "The disk is full, or failing" if full else str(error), str(self._path))

    def is_empty(self) -> bool:
        return not self._execute("SELECT 1 FROM rows LIMIT 1")

    def clear(self) -> None:
        """The file is rebuilt, so that nothing lingers in its free pages."""
        for statement in ("DELETE FROM rows", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"):
            self._execute(statement)

    def close(self) -> None:
        with self._lock:
            self._connection.close()


class ReplyStore(Database):
    """By the key of their request, which is not kept. Without a path, the latest are held in memory."""

    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path, "key BLOB UNIQUE, reply BLOB")

    def get(self, key: bytes) -> Reply | None:
        if row := self._execute("SELECT reply FROM rows WHERE key = ?", [key]):
            status, text, reason, tokens, model = from_json(row[0])
            return Reply(status, text, reason, Tokens(*tokens), model)
        return None

    def put(self, key: bytes, reply: Reply) -> None:
        fields = [reply.status, reply.text, reply.reason, reply.tokens, reply.model]
        self._execute("INSERT OR REPLACE INTO rows VALUES (?, ?)", [key, to_json(fields)])
        if not self._path:
            self._execute("DELETE FROM rows WHERE rowid <= last_insert_rowid() - ?", [_REPLIES_IN_MEMORY])

    def close(self) -> None:
        """An empty store leaves no file."""
        try:
            empty = self.is_empty()
        finally:
            super().close()
        if empty and self._path:
            self._path.unlink(missing_ok=True)

    def forget(self, key: bytes) -> None:
        self._execute("DELETE FROM rows WHERE key = ?", [key])
