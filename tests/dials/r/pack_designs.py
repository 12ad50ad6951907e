"""Writes the bundled designs from R's sfd package: python pack_designs.py"""

import io
import subprocess
from pathlib import Path

import numpy as np

TARGET = Path(__file__).parents[3] / "pytidycv" / "dials" / "designs" / "sfd.npz"
PRINT_DESIGNS = """
for (p in 2:15) for (n in 2:100) if (sfd::sfd_available(p, n)) {
  ranks <- as.matrix(sfd::get_design(p, n)) - 1
  write.table(cbind(p, n, ranks, matrix(0, n, 15 - p)), row.names = FALSE, col.names = FALSE)
}
"""

if __name__ == "__main__":
    printed = subprocess.check_output(["Rscript", "-e", PRINT_DESIGNS], text=True)
    rows = np.loadtxt(io.StringIO(printed), dtype=np.uint8)
    arrays = {str(p): np.asfortranarray(rows[rows[:, 0] == p, 1 : p + 2]) for p in range(2, 16)}
    np.savez_compressed(TARGET, **arrays)
