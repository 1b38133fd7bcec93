"""What a trained model makes of rows that differ from those it learned from."""

import numpy as np
import pytest

import encogpy as eg

QUICK = {"hidden": 2, "max_epochs": 30, "validation_fraction": 0, "seed": 0}
DAYS = np.datetime_as_string(np.datetime64("2024-01-01") + np.arange(24)).tolist()
SALES = {
    "size": np.linspace(0.5, 9, 24),
    "day": DAYS,
    "shop": ["north", "south"] * 12,
    "price": [None, *np.linspace(1.5, 3, 23)],
    "sold": np.linspace(2.5, 7, 24),
}
ROW = {"size": 2.0, "day": DAYS[3], "shop": "north", "price": 2.0}


@pytest.fixture(scope="module")
def model():
    return eg.fit(SALES, **QUICK)


def test_advice_names_only_options_that_exist(model, tmp_path):
    with pytest.raises(ValueError, match=r"'big'.* correct or empty the cell$"):
        model.predict(ROW | {"size": "big"})
    with pytest.raises(ValueError, match=r"'soon'.* correct or empty the cell$"):
        model.evaluate(ROW | {"day": "soon", "sold": 1})
    with pytest.raises(ValueError, match=r"fit\(\.\.\., day_first=True\)"):
        model.predict(ROW | {"day": "01/02/2024"})
    told = eg.fit(SALES, day_first=True, **QUICK)
    assert told.predict(ROW | {"day": "01/02/2024"}) == told.predict(ROW | {"day": "2024-02-01"})
    (path := tmp_path / "new.csv").write_text("size;day;shop;price\n1,234;2024-01-02;north;2\n")
    with pytest.raises(ValueError, match=r"read_table\(\.\.\., decimal=\)"):
        model.predict(path)
    with pytest.raises(ValueError, match="name the column in categories= or ignore="):
        eg.fit(SALES | {"size": ["big", *SALES["size"][1:]]})


@pytest.mark.parametrize("name", ROW)
def test_an_empty_column_is_reported(name, model):
    for ask in model.predict, model.evaluate:
        with pytest.warns(UserWarning, match=f"column '{name}' is empty in every row"):
            ask(SALES | {name: [None] * 24})


@pytest.mark.parametrize("name", ["size", "day", "shop"])
def test_a_gap_is_reported_if_training_had_none(name, model):
    with pytest.warns(UserWarning, match=f"'{name}' was never empty in training, but is in 1 row"):
        model.predict([ROW, ROW | {name: None}])


def test_a_gap_like_those_in_training_is_filled_quietly(model):
    mean = np.mean(SALES["price"][1:])
    assert model.predict(ROW | {"price": None}) == model.predict(ROW | {"price": mean})


def test_pandas_indexes_that_differ_are_refused(model):
    frame = pytest.importorskip("pandas").DataFrame(SALES).sample(frac=1, random_state=0)
    x, y = frame.drop(columns="sold"), frame["sold"].sort_index()
    for mistake in (
        lambda: eg.fit(x, y),
        lambda: eg.fit(x["size"], y.to_frame()),
        lambda: eg.fit({"size": x["size"], "sold": y}),
        lambda: eg.fit(frame, test_rows=y > 6),
        lambda: eg.cross_validate(x, y),
        lambda: eg.sweep(x, y),
        lambda: model.evaluate(x, y),
        lambda: model.importance(x, y),
        lambda: eg.metrics.rmse(frame["sold"], y),
    ):
        with pytest.raises(ValueError, match="different pandas indexes"):
            mistake()
    with pytest.raises(ValueError, match="labels of a pandas index"):
        eg.fit(frame, test_rows=frame.index[-4:])
    aligned = eg.fit(x, y.loc[x.index], **QUICK)
    assert aligned.report.train == eg.fit(frame, **QUICK).report.train
    assert model.evaluate(x, y.to_numpy()).actual.tolist() == y.tolist()
    assert model.evaluate(x.iloc[0], frame["sold"][:1]).metrics["rows"] == 1
    assert (
        eg.fit(y.to_frame().join(x), target=0, test_rows=y.index[-2:], **QUICK).test.rows[0] == 22
    )


@pytest.mark.parametrize("first", [2**53, -(2**62), 2**63 + 5])
@pytest.mark.parametrize("form", ["list", "array", "pandas", "polars", "csv", "parquet"])
def test_long_integers_stay_apart(first, form, tmp_path):
    codes = [first, first + 1, first + 2] * 8
    data = {"code": [*codes, first], "class": [*codes, None]}
    kind = "UInt64" if first > 2**63 else "Int64"
    if form == "array":
        data = np.column_stack([codes, codes])
    elif form == "pandas":
        data = pytest.importorskip("pandas").DataFrame(data, dtype=kind)
    elif form != "list":
        polars = pytest.importorskip("polars")
        data = polars.DataFrame(data, schema=dict.fromkeys(data, getattr(polars, kind)))
        if form != "polars":
            getattr(data, f"write_{form}")(data := tmp_path / "codes")
    eg.save(eg.fit(data, categories=0, **QUICK), tmp_path / "codes.egz")
    model = eg.load(tmp_path / "codes.egz")
    expected = list(map(str, codes)) if first > 2**63 else codes
    assert model.predict(codes).tolist() == expected
    assert model.evaluate(codes, codes).confusion.tolist() == (8 * np.eye(3)).tolist()


def test_a_target_that_was_left_in_the_inputs_is_not_learned_from():
    frame = pytest.importorskip("pandas").DataFrame(SALES)
    for name in "sold", "shop", ["sold", "size"]:
        assert (
            eg.fit(frame, frame[name], **QUICK).report == eg.fit(frame, target=name, **QUICK).report
        )
    tomorrow = eg.fit(frame, frame["sold"].shift(-1), **QUICK)
    assert "sold" in [feature.name for feature in tomorrow.features]


def test_a_mask_of_zeros_and_ones_is_not_read_as_two_rows():
    with pytest.raises(ValueError, match="True and False"):
        eg.fit(SALES, test_rows=[0] * 20 + [1] * 4)


def test_numbered_columns_are_matched_in_any_order():
    frame = pytest.importorskip("pandas").DataFrame(np.random.default_rng(0).normal(size=(24, 3)))
    for learned, asked in (frame, frame[[2, 0, 1]]), (frame[[2, 0, 1]], frame):
        model = eg.fit(learned, frame[0] * 2, **QUICK)
        assert model.predict(asked).tolist() == model.predict(learned.to_numpy()).tolist()


def test_a_score_on_other_class_names_is_explained():
    model = eg.fit(SALES, target="shop", **QUICK)
    with pytest.warns(UserWarning, match="class not seen in training, such as 'N', in 12 rows"):
        assert model.evaluate(SALES | {"shop": ["N", "south"] * 12}).metrics["accuracy"] <= 0.5


def test_true_and_false_may_come_as_numbers():
    flags = np.random.default_rng(0).random((24, 3)) < 0.5
    model = eg.fit(flags, flags @ [1.5, 2, 4], **QUICK)
    assert model.predict(flags.astype(float)).tolist() == model.predict(flags).tolist()


@pytest.mark.parametrize("codes", [("1.1", "1.10"), ("1", "01")])
def test_codes_that_are_equal_numbers_stay_apart(codes, tmp_path):
    rows = [(codes[0], codes[0])] * 400 + [(codes[1], codes[1])] * 400
    (path := tmp_path / "codes.csv").write_text("in,out\n" + "\n".join(map(",".join, rows)))
    eg.save(eg.fit(path, categories="in", **QUICK), tmp_path / "codes.egz")
    model = eg.load(tmp_path / "codes.egz")
    assert model.predict(list(codes)).tolist() == list(codes)
    assert model.evaluate(path).confusion.tolist() == [[400, 0], [0, 400]]
    path.write_text(f"in\n{codes[1]}\n")
    assert model.predict(path).tolist() == [codes[1]]


def test_a_number_finds_its_code_only_if_there_is_one_spelling():
    codes = ["007", "1.50", "02", "002"]
    model = eg.fit(codes * 6, codes * 6, categories=[0, 1], **QUICK | {"hidden": 8})
    assert model.predict([7, 1.5]).tolist() == ["007", "1.50"]
    with pytest.warns(UserWarning, match="not seen in training, such as '2'"):
        model.predict([2])


@pytest.mark.parametrize("rates", [[1e-5, 2.5e-7], ["0.000010", "0.00000025"]])
def test_a_tiny_number_finds_its_code_with_or_without_an_exponent(rates):
    model = eg.fit(rates * 10, ["a", "b"] * 10, categories=[0], **QUICK)
    for given in [1e-5, 2.5e-7], ["0.00001", "0.000000250"]:
        assert model.predict(given).tolist() == ["a", "b"]
