import json

from click.testing import CliRunner

import smviz
from smviz.cli.main import main
from smviz.core.assets import get_asset_path

SAMPLE_PATH = str(get_asset_path("samples/contains_aba.txt"))


def invoke(command, options):
    return CliRunner().invoke(main, [command, SAMPLE_PATH, *options.split()])


def test_saved_model_keeps_parameters():
    result = invoke("learn", "--algorithm overlap -p state_count=2 -p min-score=1 -o m.json")
    assert result.exit_code == 0, result.output
    parameters = {"state_count": 2, "min_score": 1}
    expected = smviz.learn(SAMPLE_PATH, algorithm="overlap", parameters=parameters)
    model = smviz.load_model("m.json")
    assert (model.settings, len(model)) == (expected.settings, expected.states_left)


def test_model_of_plain_function_loads():
    smviz.save_model(smviz.learn(SAMPLE_PATH, heuristic=lambda pairs: 0).model(), "m.json")
    assert str(smviz.load_model("m.json").settings.heuristic) == "lambda()"


def test_compare_gives_parameters_to_runs_that_have_them():
    def get_parameters(options):
        runs = json.loads(invoke("compare", f"{options} --json").stdout)["runs"]
        return [run["settings"].get("parameters") for run in runs]

    assert get_parameters("--algorithm rpni --algorithm k-tails -p k=1") == [None, {"k": 1}]
    assert get_parameters("--algorithm k-tails -p k=1 -p k=3") == [{"k": 1}, {"k": 3}]
    assert "no parameter “k”" in invoke("compare", "--order rpni --order edsm -p k=1").stderr
    assert "NAME=VALUE" in invoke("learn", "-p k").stderr
