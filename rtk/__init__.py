"""Unix filters for mining Chinese text with rough sets. The Python interface is `rtk.api`."""

__version__ = "0.1.0"
