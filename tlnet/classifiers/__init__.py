"""One short file per method, on one shared base."""
