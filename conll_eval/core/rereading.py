"""How a late record changes the reading of earlier ones, so that no result depends on a record's position."""

from conll_eval.errors import InputError


class RereadError(InputError):
    """The input must be read again, with `finding` appended to the findings under `key`."""

    def __init__(self, key: tuple[str, tuple[str, ...]], finding: object, location: str = "") -> None:
        message = "the records from here on must be read differently from the earlier ones"
        super().__init__(message, "Write every record in the same layout", location=location)
        self.key = key
        self.finding = finding
