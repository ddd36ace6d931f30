"""The papers' mathematics: propagation, joint factorisation, the score Q and edge clusters."""
