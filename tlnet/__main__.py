"""`python -m tlnet` is the `tlnet` command."""

from tlnet.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
