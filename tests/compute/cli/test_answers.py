"""The sentences that a run ends with claim only what its rows show."""

import polars as pl
import pytest

import compute
from compute.cli.scores import show_scores
from compute.cli.spectra import show_spectra


def said(capsys):
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("change", "sentence"),
    [(0.05, "there is a change, of 0.050 ± 0.010 at delta = 2"), (0.03, "within four standard")],
)
def test_a_curve_that_crosses_zero_near_the_threshold(capsys, change, sentence):
    shared = {"curve": "ppm n=100 k=5", "axis": "delta", "baseline": 0.0, "threshold": 4.47}
    shared |= {"realizations": 40, "theory_cavity": None, "delta_energy_plain": None}
    changes = {"delta_energy": [0, change, 0, -1], "delta_energy_se": [0, 0.01, 0.01, 0.01]}
    show_spectra(pl.DataFrame(shared | changes | {"delta": [0.0, 2, 4, 8]}, strict=False))
    assert sentence in said(capsys)


def test_a_start_comes_with_its_range_and_pieces_are_explained(capsys, tmp_path):
    settings = {"n": 300, "k": 5, "realizations": 8, "seed": 1, "store": tmp_path, "quiet": True}
    scores = compute.run_study("ppm", delta=[0, 9], methods=["modularity", "leiden"], **settings)
    show_scores(scores, tmp_path)
    text = said(capsys)
    assert "for modularity (between 0 and 9)" in text
    assert "for leiden, read the AMI" in text
