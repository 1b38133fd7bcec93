"""One used object of each kind that users store, and the answers that it must go on giving.

At each release, run this with that release installed, and commit the archive that it writes:

    python tests/support/pickled_cases.py tests/reference/stored/RELEASE.zip
"""

import io
import json
import pickle
import sys
import tempfile
import warnings
import zipfile
from dataclasses import asdict
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import saved_cases
from sklearn.exceptions import ConvergenceWarning

import encogpy as eg
from encogpy.compat import aforge, matlab, sklearn
from encogpy.compat.minisom import MiniSom
from encogpy.model.mapping import map_table

try:
    from encogpy.tables.frames import as_table
except ImportError:  # where d2e1a72 has it
    from encogpy.data.frames import as_table

X = np.abs(np.sin(np.arange(1, 73) ** 2)).reshape(24, 3) + 0.1
Y = np.column_stack([X[:, 0] * X[:, 1], X[:, 2]]) / 1.3
CLASSES = np.array(["a", "b", "c"])[X.argmax(axis=1)]
RAW = {
    "size": [41.0, 58.5, 50.0],
    "depth": [0.3, None, -1.0],
    "debt": [-2.0, 9000.0, 0.5],
    "colour": ["red", None, "blue"],
    "day": ["2020-03-01", "2021-07-09", "2022-01-31"],
    "grade": ["low", "high", "mid"],
}
BRIEFLY = {"hidden": 3, "max_epochs": 5, "seed": 0}


def _built(make, dtype="float64", **options):
    return make(np.random.default_rng(0), dtype, **options)


def _network_answers(network):
    logic = network.logic
    rows = X[:4].repeat(3, axis=1)[:, : network.structure.layers[0].neuron_count]
    if not isinstance(logic, eg.FeedforwardLogic):
        rows = rows > rows.mean(axis=1, keepdims=True)
    if isinstance(logic, eg.BoltzmannLogic):  # its samples may change with the sampler
        outputs = logic.calculate_energy(rows), logic.current_state
    else:
        outputs = getattr(logic, "advance", logic.compute)(rows)
    if isinstance(logic, eg.SOMLogic):
        outputs = outputs, logic.u_matrix(), logic.topographic_error(rows)
    return outputs, network.frozen.sum(), network.properties, list(network.tags), str(network.dtype)


def _model_answers(model):
    predict = model.predict_proba if model.task == "classification" else model.predict
    row = {name: cells[0] for name, cells in RAW.items()}
    return predict(RAW), model.predict(row), model.history.errors, model.report.training.layers


def _evaluation_answers(result):
    return result.metrics["accuracy"], result.actual, result.predicted, result.confusion


def _table():
    return as_table(saved_cases.table(np.random.default_rng(0), 20))


def _table_answers(table):
    return table.names, table[0].numbers()[:5], [column.kind for column in table.columns]


def _scaler_answers(scaler):
    return scaler.transform(X[:3])


def _encoder_answers(encoder):
    return (codes := encoder.transform(CLASSES[:5])), encoder.inverse(codes)


def _history():
    network = eg.FeedForwardPattern(input_count=3, output_count=2).generate(0)
    return eg.ResilientPropagation(network, X, Y, validation=(X[:5], Y[:5])).run(4)


def _mlp(kind, dtype="float64", **options):
    targets = CLASSES if kind is sklearn.MLPClassifier else Y
    estimator = kind(hidden_layer_sizes=3, max_iter=4, batch_size=8, random_state=0, **options)
    estimator.fit(X.astype(dtype), targets).predict(X)
    return estimator


def _mlp_answers(estimator):
    """Now, after one more epoch with its optimizer's state, and after a warm start."""
    is_classifier = isinstance(estimator, sklearn.MLPClassifier)
    predict = estimator.predict_proba if is_classifier else estimator.predict
    rows, targets = X.astype(estimator.coefs_[0].dtype), CLASSES if is_classifier else Y
    answers = [predict(rows[:3]), list(estimator.loss_curve_)]
    if estimator.solver in ("adam", "sgd"):
        answers.append(estimator.partial_fit(rows, targets) and predict(rows[:3]))
    estimator.set_params(warm_start=True).fit(rows, targets)
    return answers, predict(rows[:3])


def _learner(kind, function, *sizes, **settings):
    network = aforge.ActivationNetwork(function, 3, *sizes, 2, seed=0)
    learner = kind(network)
    for name, value in settings.items():
        setattr(learner, name, value)
    _learner_answers((network, learner))
    return network, learner


def _map_learner(kind):
    network = aforge.DistanceNetwork(3, 4, seed=0)
    (learner := kind(network)).run_epoch(X)
    return network, learner


def _learner_answers(pair):
    network, learner = pair
    data = [X] if isinstance(network, aforge.DistanceNetwork) else [X, Y.round()]
    before = network.compute(X[0])
    return before, [learner.run_epoch(*data) for _ in range(3)], network.compute(X[0])


def _minisom(**options):
    _minisom_answers(som := MiniSom(2, 3, 3, random_seed=0, **options))
    return som


def _minisom_answers(som):
    before = som.winner(X[0]), som.distance_map()
    som.train_random(X, 10)
    return before, som.get_weights()


def _matlab(net):
    net.trainParam.epochs, net.trainParam.showWindow = 3, False
    net, record = matlab.train(net, X.T, Y.T)
    net(X.T)
    return net, record


def _matlab_answers(pair):
    net, record = pair
    return net(X[:3].T), net.IW[0, 0], net.trainParam.epochs, record.perf


def _settings_answers(settings):
    return settings.apply(X[:3].T), settings.reverse(X[:3].T)


def _cases():
    """A name, a function that makes the object, and one that gives its answers."""
    for make in saved_cases.NETWORKS:
        for dtype in ("float64", "float32"):
            yield f"{make.__name__}-{dtype}", partial(_built, make, dtype), _network_answers
    for function in ("gaussian", "multiquadric", "inverse_multiquadric"):
        make = partial(_built, saved_cases.radial, function=function)
        yield f"radial-{function}", make, _network_answers
    counts = eg.FeedForwardPattern(input_count=3, output_count=2, output_activation="exp")
    yield "exp", partial(counts.generate, 0), _network_answers
    adaline = eg.ADALINEPattern(input_count=3, output_count=2)
    yield "adaline", partial(adaline.generate, 0), _network_answers
    pattern = partial(eg.ElmanPattern, input_count=2, output_count=1, activation=eg.ActivationSIN())
    make = partial(pattern, randomizer=eg.GaussianRandomizer())
    yield "pattern", make, lambda pattern: pattern.generate(0).weights

    yield "classifier-float32", partial(_built, saved_cases.classifier, "float32"), _model_answers
    for options in saved_cases.OPTIONS:
        make = partial(_built, saved_cases.regressor, **options)
        yield f"regressor-{options['encoding']}", make, _model_answers
    yield "evaluation", lambda: _built(saved_cases.classifier).test, _evaluation_answers
    yield "history", _history, lambda h: (h.errors, h.validation_errors, h.stop_reason)
    yield "table", _table, _table_answers
    make = partial(map_table, _table(), label="grade", shape=(2, 2), epochs=2)
    yield "table-map", make, lambda m: (m.purity, m.input_names, m.inverse(m.rows[:2]))
    make = partial(eg.cross_validate, X, CLASSES, folds=2, **BRIEFLY)
    yield "cross-validation", make, lambda c: (c.scores, _evaluation_answers(c.overall))
    make = partial(eg.sweep, X, CLASSES, hidden=[2, 3], max_epochs=3, repeats=2)
    yield "sweep", make, lambda s: [(t.setting, t.scores) for t in s.trials]
    yield "report", lambda: _built(saved_cases.classifier).report, lambda r: asdict(r.columns[0])
    yield "confusion", partial(eg.metrics.confusion_matrix, CLASSES, CLASSES[::-1]), tuple

    for name in ("Linear", "ZScore", "UnitLength", "Log", "HavLog", "Tanh"):
        for prefix, module in (("", eg), ("sklearn-", sklearn)):
            scaler = getattr(module, f"{name}Scaler")
            yield f"{prefix}{name}Scaler", lambda kind=scaler: kind().fit(X), _scaler_answers
    chain = partial(eg.ScalerChain, eg.HavLogScaler(2), eg.ZScoreScaler())
    yield "ScalerChain", lambda: chain().fit(X), _scaler_answers
    for kind in (eg.OneHotEncoder, eg.BinaryEncoder, eg.EquilateralEncoder, eg.OrdinalEncoder):
        yield kind.__name__, lambda kind=kind: kind(low=-1).fit(CLASSES), _encoder_answers

    classifier = partial(_mlp, sklearn.MLPClassifier)
    regressor = partial(_mlp, sklearn.MLPRegressor)
    yield "sklearn-adam", classifier, _mlp_answers
    yield "sklearn-adam-float32", partial(regressor, "float32", beta_1=0.8), _mlp_answers
    yield "sklearn-nesterov", partial(classifier, solver="sgd"), _mlp_answers
    make = partial(regressor, solver="sgd", nesterovs_momentum=False, learning_rate="invscaling")
    yield "sklearn-momentum", make, _mlp_answers
    yield "sklearn-lbfgs", partial(regressor, solver="lbfgs"), _mlp_answers
    som = partial(sklearn.SelfOrganizingMap, (2, 3), max_iter=2, random_state=0)
    yield "sklearn-map", lambda: som().fit(X), lambda m: (m.predict(X), m.transform(X[:2]))

    sigmoid, bipolar = aforge.SigmoidFunction(), aforge.BipolarSigmoidFunction(1.5)
    learners = {
        "backprop": partial(_learner, aforge.BackPropagationLearning, sigmoid, 3, momentum=0.5),
        "rprop": partial(_learner, aforge.ResilientBackpropagationLearning, bipolar, 3),
        "delta": partial(_learner, aforge.DeltaRuleLearning, sigmoid, learning_rate=0.3),
        "perceptron": partial(_learner, aforge.PerceptronLearning, aforge.ThresholdFunction()),
        "som": partial(_map_learner, aforge.SOMLearning),
        "elastic": partial(_map_learner, aforge.ElasticNetworkLearning),
    }
    for name, make in learners.items():
        yield f"aforge-{name}", make, _learner_answers

    yield "minisom", partial(_minisom, topology="hexagonal"), _minisom_answers
    for way, form, metric in (("linear", "bubble", "cosine"), ("inverse", "triangle", "manhattan")):
        options = {"neighborhood_function": form, "activation_distance": metric, "sigma": 2}
        options["decay_function"] = f"{way}_decay_to_zero"
        options["sigma_decay_function"] = f"{way}_decay_to_one"
        yield f"minisom-{way}", partial(_minisom, **options), _minisom_answers

    yield "matlab-fitnet", lambda: _matlab(matlab.fitnet(2, seed=0)), _matlab_answers
    newff = partial(matlab.newff, matlab.minmax(X.T), [2, 2], ["logsig", "purelin"], "trainrp")
    yield "matlab-newff", lambda: _matlab(newff(seed=0)), _matlab_answers
    yield "matlab-mapminmax", lambda: matlab.mapminmax(X.T)[1], _settings_answers
    yield "matlab-mapstd", lambda: matlab.mapstd(X.T)[1], _settings_answers


MAKERS = {name: make for name, make, _ in _cases()}
_QUESTIONS = {name: ask for name, _, ask in _cases()}


def answers(name, stored):
    """As JSON gives them back. Asking may train the object further."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return json.loads(json.dumps(_QUESTIONS[name](stored), default=lambda a: a.tolist()))


def used(name):
    """The object, after it has answered once and so filled its caches."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        answers(name, stored := MAKERS[name]())
    return stored


def _files(name, stored):
    yield f"{name}.pickle", pickle.dumps(stored, 4)
    if name in ("classifier-float32", "sklearn-adam"):
        joblib.dump(stored, file := io.BytesIO(), protocol=4)
        yield f"{name}.joblib", file.getvalue()
    if isinstance(stored, eg.BasicNetwork | eg.Model):
        with tempfile.TemporaryDirectory() as folder:
            eg.save(stored, path := Path(folder, "model.egz"))
            yield f"{name}.egz", path.read_bytes()


def write(path):
    with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as archive:
        recorded = {}
        for name in MAKERS:
            for file, content in _files(name, stored := used(name)):
                archive.writestr(file, content)
            recorded[name] = answers(name, stored)
        archive.writestr("answers.json", json.dumps(recorded))
        network = eg.FeedForwardPattern(input_count=3, output_count=2).generate(0)
        for kind in (eg.Adam, eg.GeneticAlgorithm):
            (trainer := kind(network, X, Y)).iteration()
            archive.writestr(f"{kind.__name__}.trainer", pickle.dumps(trainer, 4))


if __name__ == "__main__":
    write(sys.argv[1])
