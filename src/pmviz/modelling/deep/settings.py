"""The fixed settings of training, apart from its code so that reading them needs no PyTorch."""

RATE, PATIENCE, PLATEAU = 0.001, 4, 2
BATCH_CELLS = 50_000  # a batch holds about this many cells, and at most 32 windows
SAMPLED_CELLS = 256
