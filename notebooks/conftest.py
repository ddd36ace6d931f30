"""The environment of the kernels that nbval starts."""

import os

# nbval reads a cell's messages only after it ends: a progress bar's thousands would crowd out the last.
os.environ["TQDM_DISABLE"] = "1"
# The notebooks run with their default parameters here, so every `claim` must hold.
os.environ["TLNET_CHECK_CLAIMS"] = "1"
