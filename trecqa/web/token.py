"""The secret that keeps this machine's other accounts out. It lies in the collection's folder, its owner's alone."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from trecqa.store.paths import DATABASE, TOKEN


class Token:
    def __init__(self, folder: Path) -> None:
        self.file = folder / TOKEN
        self.value = self.stored() or secrets.token_urlsafe(24)
        self._keep()

    def admits(self, given: str) -> bool:
        """The stored token too: another server may have been first to give a rebuilt collection one."""
        tokens = filter(None, [self.value, self._keep()])
        return any(secrets.compare_digest(given.encode(), token.encode()) for token in tokens)

    def stored(self) -> str | None:
        """None also for a token that another account could have read or written."""
        with suppress(OSError, UnicodeError):
            status = self.file.lstat()
            if os.name == "nt" or (status.st_uid == os.geteuid() and not status.st_mode & 0o077):
                token = self.file.read_text("ascii").strip()
                return token if re.fullmatch(r"[\w-]+", token) else None
        return None

    def _keep(self) -> str | None:
        """The stored token. A collection that has none, being new or built again, gets ours if it can be written."""
        if (token := self.stored()) or not os.path.exists(self.file.with_name(DATABASE)):
            return token
        with suppress(OSError), tempfile.TemporaryDirectory(prefix="token.", dir=self.file.parent) as aside:
            draft = Path(aside, self.file.name)
            draft.touch(0o600)
            draft.write_text(self.value)
            draft.replace(self.file)
        return self.stored()
