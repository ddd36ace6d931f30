"""Self-training: a model of the features learns from the chances of all nodes, and helps to revise them."""

import numpy as np
from scipy.special import softmax

from tlnet.auto.descriptions import propagated, topics
from tlnet.auto.ridge import PENALTY, standardized
from tlnet.network import Network
from tlnet.structure.scaling import unit_rows

N_ROUNDS = 3


def self_train(network: Network, start: np.ndarray, prior: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Scores that improve on `start` where linked nodes are alike, and spoil it where they are not.

    `start` and the result are (nodes, trials, classes) scores on the scale of `standardized`. `prior` is
    (trials, classes), and `labels` is zero where a trial does not show a node's label.
    """
    Z = unit_rows(topics(network))
    Z -= Z.mean(axis=0)
    solver = Z @ np.linalg.inv(Z.T @ Z + PENALTY * np.eye(Z.shape[1], dtype=np.float32))
    leverage = np.einsum("ij,ij->i", Z, solver)[:, None]
    reach, scores = propagated(network, np.ones((len(Z), 1), np.float32)), start
    for _ in range(N_ROUNDS):
        chances = softmax(2 * scores + np.log(prior), axis=-1)
        chances = np.where(labels.any(axis=-1, keepdims=True), labels, chances)
        share = chances.mean(axis=0)
        targets = (chances - share).reshape(len(Z), -1).astype(np.float32, copy=False)
        # Ridge regression that leaves each node out of its own fit, or it would only hear its own chances again.
        alone = (Z @ (solver.T @ targets) - leverage * targets) / (1 - leverage)
        around = propagated(network, alone) / reach
        alone, around = (standardized(lift.reshape(start.shape), share + 1e-3) for lift in (alone, around))
        scores = (start + alone + 2 * around) / 4
    return scores
