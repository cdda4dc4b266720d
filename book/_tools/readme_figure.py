"""Draw the front page's figure into the file that the README shows."""

from pathlib import Path

import matplotlib.pyplot as plt

from rocbook import use_theme
from rocbook.figures import index
from rocbook.replication import castro, sebag

if __name__ == "__main__":
    use_theme()
    areas = sebag.judge_table3(sebag.irvine_benchmark())
    index.at_a_glance(areas, castro.judge_table4(castro.uci_benchmark()))
    path = Path(__file__).parents[1] / "book" / "at-a-glance.png"
    plt.savefig(path, dpi=160, metadata={"Software": None})
