"""For nbval, which reads a cell's messages only after it ends: a progress bar's thousands would crowd out the last."""

import os

os.environ["TQDM_DISABLE"] = "1"
