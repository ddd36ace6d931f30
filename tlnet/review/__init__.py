"""What the scores of held-out known nodes tell: probabilities, accuracy, sets of classes and suspect labels.

A classifier hands over the scores that its known nodes got while their labels were hidden. Everything here
is computed from those, in the same way for every method.
"""

from tlnet.review.assessment import Assessment
from tlnet.review.explanation import Explanation
from tlnet.review.held_out import HeldOut

__all__ = ["Assessment", "Explanation", "HeldOut"]
