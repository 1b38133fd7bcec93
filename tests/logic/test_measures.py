import copy
import pickle

import encog_cases
import numpy as np
import pytest
from map_cases import map_of, new_map

import encogpy as eg


def test_encog_winners(backend, dtype):
    case = encog_cases.load("som")
    logic = map_of(case["weights"], dtype=dtype).logic
    assert logic.winner(case["inputs"]).tolist() == case["winners"]
    assert [logic.winner(row) for row in case["inputs"]] == case["winners"]


def test_the_pattern():
    som = new_map(3, (4, 5), topology="Hexagonal")
    assert (som.input_count, som.output_count, som.weights.size) == (3, 20, 60)
    assert som.logic.grid == eg.Grid(4, 5, "hexagonal")
    assert new_map(3, 7).logic.grid == new_map(3, (7,)).logic.grid == eg.Grid(1, 7)
    np.testing.assert_array_equal(som.weights, new_map(3, (4, 5)).weights)
    np.testing.assert_allclose(som.compute([1, 2, 3]), som.logic.codebook @ [1, 2, 3])


@pytest.mark.parametrize("twin", [copy.deepcopy, lambda som: pickle.loads(pickle.dumps(som))])
def test_the_codebook_is_a_live_view(backend, twin):
    som = twin(new_map(2, (3, 3)))
    assert som.logic.codebook.shape == (9, 2)
    som.logic.codebook[4] = 50
    assert som.logic.winner([49, 49]) == 4
    som.weights[:] = 0
    assert not som.logic.codebook.any()
    assert som.logic.winner([49, 49]) == 0


def test_measures_of_a_line_worked_by_hand(backend):
    logic = map_of([[0], [1], [10], [4]]).logic
    rows = [[0.25], [2], [9], [11]]  # the runners-up are 1, then 0 by a tie with 3, then 3 twice
    assert logic.winner(rows).tolist() == [0, 1, 2, 2]
    assert logic.winner_distance(rows).tolist() == [0.25, 1, 1, 1]
    assert logic.quantization_error(rows) == 3.25 / 4
    assert logic.topographic_error(rows) == 0
    assert logic.topographic_error([*rows, [3]]) == 1 / 5
    assert logic.hit_counts(rows).tolist() == [[1, 1, 2, 0]]
    assert logic.u_matrix().tolist() == [[1, 5, 7.5, 6]]
    assert logic.unit_labels(rows, ["a", "b", "d", "c"]).tolist() == [["a", "b", "c", "b"]]
    assert logic.unit_labels([[9]] * 3, [1, 7, 7]).tolist() == [[7] * 4]


def test_measures_are_minisoms(backend):
    minisom = pytest.importorskip("minisom")
    rows = np.random.default_rng(0).normal(size=(200, 4))
    theirs = minisom.MiniSom(5, 7, 4, random_seed=0)
    theirs.train(rows, 300)
    logic = map_of(theirs.get_weights().reshape(35, 4), (5, 7)).logic
    assert logic.quantization_error(rows) == pytest.approx(theirs.quantization_error(rows))
    assert logic.topographic_error(rows) == pytest.approx(theirs.topographic_error(rows))
    np.testing.assert_array_equal(logic.hit_counts(rows), theirs.activation_response(rows))
    np.testing.assert_allclose(
        logic.u_matrix() / logic.u_matrix().max(), theirs.distance_map("mean")
    )


def test_missing_values_count_for_nothing(backend):
    logic = map_of([[0, 0], [1, 100]]).logic
    assert logic.winner([0.75, np.nan]) == 1
    assert logic.quantization_error([[0.75, np.nan], [np.nan, 3]]) == (0.25 + 3) / 2


def test_rows_keep_their_precision_on_a_float32_map(backend):
    logic = map_of([[2**24], [2**24 + 2]], dtype="float32").logic
    assert logic.winner([[2**24 + 0.999], [2**24 + 1.001]]).tolist() == [0, 1]


def test_no_rows(backend):
    logic = new_map(2, (2, 2)).logic
    assert logic.winner(np.empty((0, 2))).shape == (0,)
    assert not logic.hit_counts([]).any()
    with pytest.raises(ValueError, match="no rows"):
        logic.quantization_error([])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda logic: logic.winner([1, 2, 3]), "must have 2 values"),
        (lambda logic: logic.winner([["a", "b"]]), "got text"),
        (lambda logic: logic.hit_counts([[0, 0], [np.nan, np.nan]]), "row 1 has no values"),
        (lambda logic: logic.topographic_error([[0, np.inf]]), r"rows\[0, 1\] is inf"),
        (lambda logic: logic.unit_labels([[0, 0]], [1, 2]), "one for each row"),
        (lambda logic: logic.unit_labels([[0, 0]] * 2, ["a", None]), "none missing"),
        (lambda logic: logic.unit_labels([[0, 0]] * 2, [1, np.nan]), "none missing"),
        (lambda logic: logic.unit_labels([[0, 0]] * 2, ["a", np.nan]), "none missing"),
        (lambda logic: setattr(logic, "codebook", np.zeros((2, 4))), r"shape \(4, 2\)"),
        (lambda logic: setattr(logic, "grid", eg.Grid(2, 3)), "does not hold 4 units"),
    ],
)
def test_bad_input_changes_nothing(backend, ask, message):
    som, untouched = new_map(2, (2, 2)), new_map(2, (2, 2))
    with pytest.raises((ValueError, TypeError), match=message):
        ask(som.logic)
    np.testing.assert_array_equal(som.weights, untouched.weights)
    assert som.properties == untouched.properties


def test_a_map_built_by_hand_is_told_what_it_lacks():
    som = eg.BasicNetwork(eg.SOMLogic())
    with pytest.raises(ValueError, match="no layer tagged 'INPUT'"):
        som.logic.winner([0, 0])
    som.add_layer(eg.BasicLayer(2))
    som.add_layer(eg.BasicLayer(6))
    assert som.logic.winner(som.logic.codebook).tolist() == list(range(6))
    with pytest.raises(ValueError, match="no property 'GRID_ROWS'"):
        som.logic.u_matrix()
    som.logic.grid = eg.Grid(2, 3)
    assert som.logic.u_matrix().shape == (2, 3)
    som.add_layer(eg.BasicLayer(6))
    with pytest.raises(ValueError, match="one weighted synapse"):
        som.logic.winner([0, 0])
