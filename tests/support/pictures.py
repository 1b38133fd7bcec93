"""Reading a drawn picture back."""

import numpy as np
from matplotlib.text import Text

# Not a valid formula, so drawing it as one raises.
HOSTILE = r"_$\oops{$"


def drawn_texts(axes):
    """Draw the figure, and return all the text on it."""
    figure = np.ravel(axes)[0].figure.figure
    figure.canvas.draw()
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


def inscriptions(ax):
    return {text.get_position(): text.get_text() for text in ax.texts}


def fits_its_figure(ax):
    ax.figure.canvas.draw()
    box, page = ax.get_tightbbox(), ax.figure.bbox.padded(1)
    return page.contains(*box.min) and page.contains(*box.max)
