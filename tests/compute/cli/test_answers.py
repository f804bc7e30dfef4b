"""The sentences that a run ends with claim only what its rows show."""

import pytest

import compute
import queries
from compute.api.study import RESULT
from compute.cli.scores import show_scores
from compute.cli.spectra import show_spectra


def said(capsys):
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("model", "change", "sentence"),
    [
        ("ppm", 0.07, "Even below it there is a change, of 0.070 ± 0.014 at delta = 2."),
        ("ppm", 0.05, "Below it, each change is within four standard errors of zero."),
        ("dcsbm", 0.07, ""),  # its delta moves the degrees, and so the energy
    ],
)
def test_a_curve_that_crosses_zero_near_the_threshold(capsys, empty, add, model, change, sentence):
    for delta, level in ((0, 10), (2, 10 + change), (4, 10), (8, 9)):
        energies = [level - 0.03, level + 0.03] * 5
        add(delta, model=model, kesten_stigum=4.47, lambda_2_abs=5, energy=energies)
    show_spectra(queries.sql(RESULT, empty.root))
    assert f"threshold is at delta = 4.47. {sentence or 'delta graphs'}" in said(capsys)


def test_a_start_comes_with_its_range_and_pieces_are_explained(capsys, tmp_path):
    settings = {"n": 300, "k": 5, "realizations": 8, "seed": 1, "store": tmp_path, "quiet": True}
    scores = compute.run_study("ppm", delta=[0, 9], methods=["modularity", "leiden"], **settings)
    show_scores(scores, tmp_path)
    text = said(capsys)
    assert "for modularity (between 0 and 9)" in text
    assert "for leiden, read the AMI" in text
