"""The accuracy targets on real recordings. ``benchmarks.accuracy`` prints the full figures."""

import numpy as np
import pytest

import ballpass as bp
from benchmarks import accuracy, labelled
from benchmarks.labelled import call


@pytest.fixture(scope="module")
def judged(shared):
    return [(each, call(each.diagnose())) for each in labelled.load(shared / "recordings")]


@pytest.fixture(scope="module")
def races(judged):
    return [each for each, called in judged if called == each.label in ("inner", "outer")]


def test_accuracy(judged):
    counts = labelled.score(*zip(*judged, strict=True))
    assert labelled.balanced_error(counts) <= 0.12
    assert counts["wrong"] <= 3
    assert counts["false alarm"] <= 2
    assert counts["doubted"] <= 22
    diagnosable = [(each, called) for each, called in judged if each.grade.startswith("Y")]
    assert labelled.score(*zip(*diagnosable, strict=True))["right"] >= 42


@pytest.mark.parametrize(
    "change",
    [lambda r: {"rpm": r.rpm * 1.035}, lambda r: {"rpm": r.rpm * 0.965}, accuracy.ramped],
    ids=["fast", "slow", "ramp"],
)
def test_race_faults_survive_an_imperfect_speed(races, change):
    assert np.mean([call(r.diagnose(**change(r))) == r.label for r in races]) >= 0.9


def test_race_faults_lead_the_unexplained_with_no_bearing(races):
    assert np.mean([accuracy.leads_unexplained(r, r.diagnose(bearing=None)) for r in races]) >= 0.9


def test_the_wrong_bearing_names_nothing(races):
    other = bp.Bearing.lookup("22205-E1")
    statuses = [r.diagnose(bearing=other).status for r in races if r.rig in ("cwru", "ims")]
    assert set(statuses) == {"suspect"}


def test_a_stopped_machine(shared):
    x = np.load(shared / "recordings/run_to_failure/2004.02.19.06.22.39.npy")[:, 0]
    result = bp.diagnose(x, 20_480, rpm=2000, bearing="ZA-2115")
    assert (result.status, result.flags[0].kind) == ("unusable", "stopped")
