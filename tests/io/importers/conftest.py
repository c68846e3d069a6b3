import logging
from pathlib import Path

import pytest

from rtk import api


@pytest.fixture
def read(caplog):
    """Gives the records of a file, and the notices as one text."""
    caplog.set_level(logging.INFO, "rtk")

    def records(content, name="a.csv", **options):
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        caplog.clear()
        return list(api.read(name, **options)), "\n".join(caplog.messages)

    return records
