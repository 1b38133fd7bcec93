"""docs/api.md has every public name, with the arguments that it really takes."""

import inspect
import re
from importlib import import_module

import pytest
from manual import ROOT, text_of

import encogpy as eg
from encogpy.base import checks

MODULES = "metrics backends plots compat.sklearn compat.minisom compat.matlab compat.aforge"
PAGE = text_of(ROOT / "docs" / "api.md")


def module_of(name):
    return eg.metrics if name == "metrics" else import_module(f"encogpy.{name}".rstrip("."))


def entries():
    """Each item's module, and its pieces of code: a name first, and members after a dot."""
    for section in PAGE.split("\n## ")[1:]:
        found = re.match(r"`encogpy\.([\w.]+)`", section)
        for item in re.findall(r"^- (`.*(?:\n  .*)*)", section, re.MULTILINE):
            first, *rest = re.findall(r"`(.+?)`", " ".join(item.split()))
            yield found[1] if found else "", first, [k[1:] for k in rest if k.startswith(".")]


def name_in(code):
    return code.partition("(")[0]


def spelled(parameter):
    default = parameter.default
    if isinstance(default, eg.SynapseType):
        default = default.value
    elif isinstance(default, float):
        default = float(f"{default:.4g}")
    return parameter.replace(annotation=parameter.empty, default=default)


def call_of(name, thing):
    """As the page writes it."""
    kept = [spelled(p) for p in inspect.signature(thing).parameters.values() if p.name != "self"]
    return name + str(inspect.Signature(kept)).replace("'", '"')


def has_attribute(kind, name):
    if hasattr(kind, name) or name in getattr(kind, "__dataclass_fields__", ()):
        return True
    ours = [each for each in kind.__mro__ if each.__module__.startswith("encogpy.")]
    return any(re.search(rf"self\.{name}\b", inspect.getsource(each)) for each in ours)


@pytest.mark.parametrize("module", ["", *MODULES.split()])
def test_the_page_lists_just_the_public_names(module):
    listed = [name_in(first) for owner, first, _ in entries() if owner == module]
    public = set(module_of(module).__all__) - set(MODULES.split())
    assert sorted(listed) == sorted(public - set(eg.__all__ if module == "backends" else ()))


@pytest.mark.parametrize(("module", "first", "members"), list(entries()), ids=lambda k: str(k)[:30])
def test_an_entry_is_up_to_date(module, first, members):
    thing = getattr(module_of(module), name_in(first))
    if "(" in first:
        assert first == call_of(name_in(first), thing)
    else:  # a class that a program meets, or extends, but does not call
        assert inspect.isclass(thing)
    for member in members:
        if callable(method := getattr(thing, name_in(member), None)):
            assert member == call_of(name_in(member), method)
        else:
            assert has_attribute(thing, member), f"{name_in(first)} has no {member}"


def test_the_page_has_what_each_trainer_hands_on_as_options():
    shared = re.findall(r"`(\w+=.*?)`", PAGE.partition("| `**options`")[2].partition("\n\n")[0])
    handed_on = {
        str(spelled(each)).replace("'", '"')
        for kind in (getattr(eg, name) for name in eg.__all__)
        if inspect.isclass(kind) and issubclass(kind, eg.Trainer)
        for each in checks.arguments_of(kind)
        if each.name not in inspect.signature(kind).parameters
    }
    assert set(shared) == handed_on
