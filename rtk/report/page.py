"""The report as one HTML page that needs nothing else."""

from pathlib import Path


def page(events_json: bytes) -> bytes:
    """With no `<` left in the data, nothing in it can end its script element; the page shows it as text."""
    template = Path(__file__).with_name("page.html").read_bytes()
    return template.replace(b"EVENTS_JSON", events_json.replace(b"<", rb"\u003c"))
