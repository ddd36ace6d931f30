"""`AutoClassifier`: many cheap views of a network, blended by what its known nodes say of each."""

from tlnet.classifiers.auto.model import AutoClassifier

__all__ = ["AutoClassifier"]
