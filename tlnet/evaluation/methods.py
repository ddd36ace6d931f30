"""What `compare` accepts as a method."""

from typing import Any

from sklearn.base import clone


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy of a model, in which every `random_state` that was None is `seed`."""
    model = clone(model, safe=False)
    params = model.get_params() if hasattr(model, "get_params") else {}
    unseeded = {name: seed for name, value in params.items() if name.endswith("random_state") and value is None}
    return model.set_params(**unseeded) if unseeded else model
