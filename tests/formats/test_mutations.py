"""However a file is changed, it loads, or raises FormatError."""

import json
import re
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import saved_cases as cases

import encogpy as eg

ROUNDS = 60
TEXTS = sorted([*cases.REFERENCE.glob("encog/*/*.eg"), *cases.REFERENCE.glob("fann/*.net")])
WORDS = [
    *("", "0", "1", "2", "3", "-1", "0.5", "1e308", "-1e308", "1e-320", "99999999", "9" * 30),
    *("NaN", "x", "##0", "\n", "[", "<", "\0", "ContextLayer", "DirectSynapse", "ART1Logic"),
    *("HopfieldLogic", "SOMLogic", "BAMLogic", "BoltzmannLogic", "OUTPUT", "SOM", "RBFNetwork"),
]
VALUES = [None, True, 0, 1, 2, -1, 10**7, 10**400, 0.5, 1e308, np.nan, "", "x", "layer1", [], {}]


def pick(rng, items):
    return items[rng.integers(len(items))]


def changed_text(rng, text):
    """One word, line or stretch is replaced, repeated or lost. Each line is as likely as any."""
    lines = re.split(r"(?<=[\n>])", text)
    place = rng.integers(len(lines))
    line, how = lines[place], rng.integers(8)
    if how == 0:
        return text[: rng.integers(len(text))]
    if how == 1:
        lines[place] = line * rng.integers(3)
    elif how == 2:
        lines[place] = pick(rng, lines)
    elif words := list(re.finditer(r"[\w.+-]+", line)):
        word = pick(rng, words)
        lines[place] = line[: word.start()] + pick(rng, WORDS) + line[word.end() :]
    return "".join(lines)


def places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from places(tree[key])


def change_document(rng, document):
    found = list(places(document))
    (parent, key), (other, name) = pick(rng, found), pick(rng, found)
    how = rng.integers(4)
    if how == 0:
        del parent[key]
    else:
        parent[key] = json.loads(json.dumps(other[name] if how == 1 else pick(rng, VALUES)))


def attempt(path, rng):
    """Whether the file was refused."""
    try:
        loaded = eg.load(path)
    except eg.FormatError:
        return True
    network = getattr(loaded, "network", loaded)
    assert repr(loaded)
    # It may be a network that cannot run, which must then say so.
    with suppress(ValueError, TypeError), np.errstate(all="ignore"):
        small = 0 < sum(layer.neuron_count for layer in network.structure.layers) < 1000
        if small and not isinstance(network.logic, eg.BoltzmannLogic):
            network.compute(cases.rows_for(network, rng, 2))
    return False


@pytest.mark.parametrize("file", TEXTS, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_text_files(file, tmp_path):
    rng, text, path = np.random.default_rng(0), file.read_text(), tmp_path / file.name
    refused = 0
    for _ in range(ROUNDS):
        cases.fresh(path).write_text(changed_text(rng, text))
        refused += attempt(path, rng)
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize("make", cases.NETWORKS + cases.MODELS)
def test_native_files_with_true_checksums(make, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "saved.egz"
    eg.save(make(rng, "float32"), path)
    with zipfile.ZipFile(path) as archive:
        original = {name: archive.read(name) for name in archive.namelist()}
    refused = 0
    for _ in range(ROUNDS):
        parts, document = dict(original), json.loads(original["model.json"])
        if rng.random() < 0.8:
            change_document(rng, document)
            parts["model.json"] = json.dumps(document)
        else:
            name = pick(rng, list(parts))
            parts[name] = changed_text(rng, parts[name].decode("latin-1")).encode("latin-1")
        with zipfile.ZipFile(cases.fresh(path), "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        refused += attempt(path, rng)
    assert refused > ROUNDS / 4


def test_binary_data(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "data.egb"
    whole = (cases.REFERENCE / "encog/eg/data.egb").read_bytes()
    for _ in range(5 * ROUNDS):
        content = bytearray(whole[: pick(rng, [24, 72, 100, None])])
        content[rng.integers(24)] = rng.integers(256)
        cases.fresh(path).write_bytes(content)
        with suppress(eg.FormatError):
            assert 8 * sum(part.size for part in eg.read_encog_data(path)) == len(content) - 24
