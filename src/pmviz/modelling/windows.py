"""Fields cut into windows as they are asked for. A window ends at its issue step."""

import numpy as np


class Windows:
    """`fields` is time × channel × lat × lon, with PM2.5 first.

    Scaling sees only the first `known` steps.
    Each `pool` steps of a window are averaged, which shortens it for the network.
    """

    def __init__(
        self, fields: np.ndarray, history: int, leads: int, known: int, pool: int = 1
    ) -> None:
        self.fields, self.history, self.leads, self.pool = fields, history, leads, pool
        sample = fields[: known : max(1, known // 200)]
        self.mean = np.nan_to_num(np.nanmean(sample, axis=(0, 2, 3)))[:, None, None]
        spread = np.nanstd(sample, axis=(0, 2, 3))
        self.spread = np.where(spread > 0, spread, 1)[:, None, None].astype("float32")
        self.size = float(self.spread[0, 0, 0])  # µg/m³ in one unit of a network's output
        self.channels, self.cells = fields.shape[1], fields[0, 0].size

    def issues(self, steps: range) -> np.ndarray:
        """Those with a whole history, and with every outcome inside `steps`."""
        return np.arange(max(steps.start, self.history - 1), steps.stop - self.leads)

    def _at(self, steps: np.ndarray, cells: np.ndarray | None, channels: slice) -> np.ndarray:
        if cells is None:
            return self.fields[steps, channels]
        rows, columns = np.unravel_index(cells, self.fields.shape[2:])
        return self.fields[steps[..., None], channels, rows, columns].swapaxes(-1, -2)[..., None]

    def inputs(self, issues: np.ndarray, cells: np.ndarray | None = None) -> np.ndarray:
        past = self._at(issues[:, None] + np.arange(1 - self.history, 1), cells, slice(None))
        scaled = np.nan_to_num((past - self.mean) / self.spread)
        return scaled.reshape(len(issues), -1, self.pool, *scaled.shape[2:]).mean(axis=2)

    def changes(self, issues: np.ndarray, cells: np.ndarray | None = None) -> np.ndarray:
        pm25 = self._at(issues[:, None] + np.arange(self.leads + 1), cells, slice(1))[:, :, 0]
        return (pm25[:, 1:] - pm25[:, :1]) / self.size
