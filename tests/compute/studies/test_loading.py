import pytest

import compute
from compute.studies.loading import STUDIES, load
from store import InputError

GOOD = {"n": 100, "k": 5, "delta": "0:4:2"}
STUDY = """\
model = "ppm"
n = 100
realizations = 7

[[sweep]]
k = 5
delta = "0:4:2"

[[sweep]]
k = [10, 20]
k-ab = [1, 2.5]
target_se = 0.1
"""


def deltas(**settings):
    return [point.delta for point in load("ppm", {"n": 100, "k": 5} | settings)[0].points]


def test_lists_ranges_and_decimals():
    assert deltas(delta="0:0.3:0.1") == [0, 0.1, 0.2, 0.3]
    assert deltas(delta="4:-4:-4, 1,1.0") == [-4, 0, 1, 4]
    assert deltas(delta=range(3)) == deltas(delta=[0, "1:2:1"]) == [0, 1, 2]
    assert deltas(k_ab="4.9") == deltas(delta=0.2) == [0.2]
    assert deltas(c_in=4) == deltas(c_out=1) == deltas(k=None, c_in=4, c_out=1) == [6]


@pytest.mark.parametrize("path", sorted(STUDIES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_bundled_studies_load(path):
    assert all(sweep.points for sweep in load(path.stem, {}))


def test_the_default_measure_suits_the_model_and_size():
    found = [load(model, {"n": [100, 10**5], "k": 4, "delta": 0}) for model in ("ppm", "regular")]
    measures = [[sweep.measure.name for sweep in sweeps] for sweeps in found]
    assert measures == [["precise", "extremes"], ["energy", "extremes"]]


@pytest.mark.parametrize(
    ("settings", "message"), [({"measure": "precise"}, "independent edges"), ({}, "baseline")]
)
def test_a_measure_that_does_not_suit_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        load("regular", {"n": 100, "k": 5, "c_in": 4} | settings)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_study_file(tmp_path, encoding, newline):
    path = tmp_path / "study.toml"
    path.write_text(STUDY, encoding=encoding, newline=newline)
    found = [
        (sweep.points[0].k, [point.delta for point in sweep.points], sweep.goal, sweep.amount)
        for sweep in load(path, {})
    ]
    assert found == [
        (5, [0, 2, 4], "realizations", 7),
        (10, [15, 18], "target_se", 0.1),
        (20, [35, 38], "target_se", 0.1),
    ]
    assert {(sweep.goal, sweep.amount) for sweep in load(path, {"add": 3})} == {("add", 3)}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n": 101}, "such as 100 or 102"),
        ({"n": 10.5}, "whole number"),
        ({"n": 10**7, "measure": "precise"}, r"GB of memory is free. Use n from 4 to \d+"),
        ({"n": 10**12}, r"Use n from 4 to \d+"),
        ({"gamma": 2.2}, "parameter of powerlaw"),
        ({"delta": None, "c_in": 3, "c_out": 1}, "Give two of the three"),
        ({"measure": "extremes", "target_se": 0.1}, "does not measure"),
        ({"k": 0}, "above 0 and at most 98"),
        ({"k": "nan"}, "finite"),
        ({"k": "five"}, "not a number"),
        ({"delta": 11}, r"outside \[0, 1\].*from -10 to 10"),
        ({"k": 90, "delta": 20}, "from -20 to 16"),
        ({"delta": "inf"}, "finite"),
        ({"delta": "4:0:1"}, "empty range"),
        ({"delta": "0:4:0"}, "empty range"),
        ({"delta": "0:4"}, "start:stop:step"),
        ({"delta": []}, "empty list"),
        ({"delta": "0:4:1e-9"}, "limit is 10,000"),
        ({"delta": None}, "No value is given for delta"),
        ({"k_ab": 1}, "cannot be combined"),
        ({"add": 1, "realizations": 1}, "cannot be combined"),
        ({"realizations": 0}, "1 to"),
        ({"target_se": 0}, "above 0"),
        ({"target_se": 1e-12}, "cannot be reached"),
        ({"seed": -1}, "0 to"),
        ({"workers": 0}, "1 to"),
        ({"measure": "presise"}, "Did you mean 'precise'"),
        ({"realisations": 5}, "Did you mean 'realizations'"),
    ],
)
def test_bad_settings_are_refused_before_any_work(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        compute.run_study("ppm", store=tmp_path / "results", **GOOD | settings)
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("realizations", "realisations", "Did you mean 'realizations'"),
        ('"0:4:2"', "0:4:2", "need quotes"),
        ("[[sweep]]", "[[sweeps]]", "sweep"),
        ('"ppm"', '"pmm"', "Did you mean 'ppm'"),
        ("k-ab = [1, 2.5]", "k-ab = 30", "k_ab from 0 to 20"),
    ],
)
def test_a_fault_anywhere_in_a_study_file_stops_all_of_it(tmp_path, old, new, message):
    (tmp_path / "study.toml").write_text(STUDY.replace(old, new))
    with pytest.raises(InputError, match=message):
        compute.run_study(tmp_path / "study.toml", store=tmp_path / "results")
    assert not (tmp_path / "results").exists()


def test_a_models_name_may_be_in_any_case(tmp_path):
    (tmp_path / "study.toml").write_text('model = "PPM"')
    settings = {"n": 20, "k": 3, "delta": 0}
    assert load(tmp_path / "study.toml", settings) == load("Ppm", settings) == load("ppm", settings)
