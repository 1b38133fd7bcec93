"""A table with a column of every kind, and a blend for each kind of target in it."""

from functools import cache

import numpy as np

import encogpy as eg

INPUTS = ["size", "depth", "day", "colour", "shop", "noise"]
CATEGORIES = ["colour", "shop"]
CASES = {
    "classes": {"target": "grade"},
    "weighted classes": {"target": "late", "class_weights": "balanced", "dtype": "float32"},
    "label columns": {"target": ["grade", "late"]},
    "number": {"target": "price", "dtype": "float32"},
    "logarithm": {"target": "cost"},
    "weighted numbers": {"target": ["price", "cost"], "row_weights": "hours"},
}


def table(rows=400, seed=0):
    """Every target depends most on "size", and none on "noise"."""
    rng = np.random.default_rng(seed)
    size, depth, noise, *errors = rng.normal(size=(6, rows))
    colour, day = (rng.integers(count, size=rows) for count in (4, 700))
    shop = rng.permutation(rows) % 80
    level = size + 0.3 * (depth > 0) + 0.3 * (colour == 1) + 0.2 * np.sin(shop) + day / 2000
    return {
        "size": (50 + 10 * size).tolist(),
        "depth": np.where(np.arange(rows) % 7 == 3, None, depth).tolist(),
        "day": (np.datetime64("2020-01-01") + day).astype(str).tolist(),
        "colour": np.array(["red", "green", "dark blue", None])[colour].tolist(),
        "shop": [f"Shop {k}" for k in shop],
        "noise": noise.tolist(),
        "hours": rng.uniform(0.5, 2, rows).tolist(),
        "grade": np.array(["low", "mid", "high"])[np.digitize(level, [0, 0.9])].tolist(),
        "late": (level + 0.2 * errors[0] > 1).tolist(),
        "price": (20 * level + 2 * errors[1]).tolist(),
        "cost": np.exp(1.5 * size + (colour == 1) + day / 500 + 0.01 * errors[2]).tolist(),
    }


def options_for(case):
    used = [*INPUTS, *np.atleast_1d(CASES[case]["target"]), CASES[case].get("row_weights")]
    unused = [name for name in table(1) if name not in used]
    return CASES[case] | {"ignore": unused, "effort": "quick", "seed": 0}


@cache
def blend(case):
    """Shared between tests, which must not change it."""
    model = eg.fit(table(), test_fraction=0.2, **options_for(case))
    assert model.report.training.families
    return model


def odd_rows():
    """New rows, with a gap in each column, unseen labels, other spellings and far values."""
    rows = {name: values for name, values in table(20, seed=1).items() if name in INPUTS}
    for place, name in enumerate(INPUTS):
        rows[name][place] = None
    rows["colour"][6:9], rows["shop"][8:11] = ["mauve", "RED", "NA"], ["new", "shop7.", " SHOP 20"]
    rows["size"][11:13], rows["day"][13] = [1e30, -1e6], "1900-01-01"
    return rows


def numbers_of(model, rows):
    return model.predict(rows) if model.task == "regression" else model.predict_proba(rows)
