"""How a request is turned down."""


class Refusal(Exception):
    """Ends a request with an error page, or with an error in JSON."""

    def __init__(self, status: int, message: str, **headers: str) -> None:
        super().__init__(message)
        self.status = status
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}
