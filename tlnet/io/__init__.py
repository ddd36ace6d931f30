"""Files in: tables, graphs and matrices as people save them, turned into a `Network`."""

from tlnet.io.affiliations import from_affiliations
from tlnet.io.files import InputError
from tlnet.io.read import read_network
from tlnet.io.sampling import snowball

__all__ = ["InputError", "from_affiliations", "read_network", "snowball"]
