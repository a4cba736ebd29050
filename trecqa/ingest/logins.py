"""The `user:password@` of a feed's address, which is kept apart from it so that nothing shows it."""

import re

# A password that is typed as it is may hold `@`, and even `/`, `?` or `#`. A port holds none.
_LOGIN = re.compile(r"(?i)(https?://)([^/?#]*|[^/?#:\[]*:(?!\d*[/?#])[^@]*)@")


def split_login(source: str) -> tuple[str, str]:
    """A path or an address without its login, and that login, if it has one."""
    login = _LOGIN.match(source)
    return (login[1] + source[login.end() :], login[2]) if login else (source, "")
