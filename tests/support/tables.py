import pytest


def table(names, rows):
    """Parametrises a test with a dictionary whose keys name the behaviours."""
    return pytest.mark.parametrize(names, rows.values(), ids=rows)
