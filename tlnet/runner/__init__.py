"""Running notebooks headlessly: what `tlnet run` does."""


class Refusal(Exception):
    """Something the user can mend. The command prints the message alone, with no traceback."""
