"""The cause-effect methods in a reader's words."""

_METHODS = {
    "network": (
        "Neural network",
        "Compares the scatter with simulated and real pairs whose direction is known.",
    ),
    "forest": (
        "Decision trees",
        "Looks for real pairs with a like spread, noise and rounding, and sees how they run.",
    ),
    "linear": (
        "Linear model",
        "Adds up the differences between the two directions that have pointed to real causes.",
    ),
    "design": (
        "Layout of the rows",
        "Equal groups, or settings that are run through again and again, were chosen by someone.",
    ),
    "lag": ("Order in time", "A cause comes first, so its past helps to predict its effect."),
    "learned": (
        "Learned scorer",
        "Compares the scatter with simulated pairs whose direction is known.",
    ),
    "cure": (
        "CURE",
        "Asks which column's distribution, on its own, gives away more about the relation. "
        "That one is taken to be the effect.",
    ),
    "location-scale": (
        "Mean and spread",
        "Fits a curve with a varying spread each way round, and prefers the likelier fit.",
    ),
    "reci": (
        "Regression error",
        "Prefers the direction with the smaller error, once both columns have the same range.",
    ),
    "anm": (
        "Additive noise",
        "Prefers the direction in which a curve's errors are unrelated to its input.",
    ),
    "pnl": (
        "Post-nonlinear",
        "Like the additive noise test, but lets the effect be measured on a distorted scale.",
    ),
    "gpi": ("GPI", "Prefers the direction in which the data has the shorter description."),
    "lingam": ("LiNGAM", "Assumes a straight line, and noise that is not bell-shaped."),
    "igci": ("IGCI", "Assumes little noise, and takes the more evenly spread column as the cause."),
    "igci-gaussian": (
        "IGCI (Gaussian)",
        "Assumes little noise, and takes the more bell-shaped column as the cause.",
    ),
}


def method_title(method: str) -> str:
    return _METHODS[method][0] if method in _METHODS else method


def method_idea(method: str) -> str:
    return _METHODS[method][1] if method in _METHODS else "A scoring function given by the user."
