"""tlnet's own method: views of a network, their blend, a second stage, transfer, and what to label next."""
