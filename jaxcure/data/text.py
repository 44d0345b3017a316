"""The type of a column of text."""

import numpy as np
import pandas as pd

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
"""What pandas 3 means by `str`. To pandas 2, `str` is Python objects, and a gap becomes "nan"."""
