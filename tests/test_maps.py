from copy import deepcopy

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv, generate_random_map

from rlcourse.exact.solver import solve, success
from rlcourse.worlds.lake import frozen_lake
from rlcourse.worlds.layout import layout_of
from rlcourse.worlds.model import step_limit, why_not_modelled

ROWS = ["SFH", "FFF", "HFG"]


def cells(map):
    return layout_of(frozen_lake(map)).cells


@pytest.mark.parametrize(
    "typed",
    [
        "SFH\nFFF\nHFG",
        "sfh\nfff\nhfg\n",
        "\n  S F H\n\n  F F F\n  H F G\n  ",
        "\ufeffSFH\r\nFFF\r\nHFG\r\n\r\n",
        "SFH\rFFF\rHFG",
        "S,F,H\nF,F,F\nH,F,G\n,,\n",
        ";S;F;H;\n;F;F;F;\n;H;F;G;",
        "S\tF\tH\n\tF\tF\tF\n\tH\tF\tG",
        "| S | F | H |\n| F | F | F |\n| H | F | G |",
        '"S","F","H"\n"F","F","F"\n"H","F","G"',
        '"SFH",\n"FFF",\n"HFG"',
        "“SFH”，“FFF”，“HFG”",
        "SFH FFF HFG",
        "SFH,FFF,HFG",
        r'"SFH\nFFF\nHFG"',
        str(ROWS),
        str(tuple(ROWS)),
        'desc = [\n    "SFH", "FFF",\n    "HFG",\n]',
        str([list(row) for row in ROWS]),
        "[['S', 'F', 'H'],\n ['F', 'F', 'F'],\n ['H', 'F', 'G']]",
        ROWS,
        ["S F H", "f f f", "H F G"],
        [list(row) for row in ROWS],
        np.array(ROWS),
        np.asarray(ROWS, dtype="c"),
    ],
)
def test_one_lake_typed_many_ways(typed):
    assert cells(typed) == ROWS


def test_a_path_is_read_and_a_str_never_is(tmp_path):
    path = tmp_path / "lake.txt"
    path.write_text("SFH\r\nFFF\r\nHFG\r\n", encoding="utf-8-sig")
    assert cells(path) == ROWS
    with pytest.raises(ValueError, match="pass Path"):
        frozen_lake(str(path))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (" \n", "empty"),
        ([], "empty"),
        (None, "text, a list of rows"),
        ([[0, 1]], "text, a list of rows"),
        ("FF\nFG", "no start"),
        ("SF\nFF", "no goal"),
        ("SFF\nFFF\nFG", "row 3 has 2 cells and row 1 has 3: look at row 3, column 3"),
        ("SFF\nFF0\nFFG", "'0' at row 2, column 3"),
        ("Pond one\nSF\nFG", "'P' at row 1, column 1.*no title"),
        ("S,F,\n,F,G", "Empty cell at row 2, column 1"),
        ("S,,F\nF,,G", "Empty cell at row 1, column 2"),
        ("FSH\nHHG", "row 2, column 3 is unreachable from the start at row 1, column 2"),
        ("S" + "F" * 100_000 + "G", "limit is 100,000 cells"),
    ],
    ids=lambda value: str(value[:1] if isinstance(value, list) else value)[:20],
)
def test_refusals_name_the_cause(typed, message):
    with pytest.raises(ValueError, match=message):
        frozen_lake(typed)


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("S\nF\nG", ["S", "F", "G"]),
        (["S", "F", "G"], ["S", "F", "G"]),
        ("['S', 'F', 'G']", ["S", "F", "G"]),
        ("S F G", ["SFG"]),
        ("S,F,G", ["SFG"]),
        ("SFG", ["SFG"]),
    ],
)
def test_one_row_or_one_column(typed, rows):
    assert cells(typed) == rows
    assert solve(frozen_lake(typed, slippery=False), 0.5).v.tolist() == [0.5, 1, 0]


@pytest.mark.parametrize("rate", [1.5, -0.1, float("nan"), "half", None])
def test_success_rate_is_checked(rate):
    with pytest.raises(ValueError, match="success_rate"):
        frozen_lake(success_rate=rate)


def test_the_default_is_gymnasiums_own_lake():
    env = deepcopy(frozen_lake())
    assert type(env.unwrapped) is FrozenLakeEnv
    assert env.unwrapped.P == gym.make("FrozenLake-v1").unwrapped.P
    assert why_not_modelled(env) is None
    assert step_limit(env) == 100
    assert step_limit(frozen_lake(generate_random_map(8, seed=0))) == 200


@pytest.mark.parametrize("rows", [generate_random_map(32, 0.9, seed=1), ["S" + "F" * 200 + "G"]])
def test_the_step_limit_leaves_time_to_cross_a_big_lake(rows):
    env = frozen_lake(rows)
    policy = solve(env, 0.99).policy
    assert success(env, policy) > 0.999 * success(env.unwrapped, policy) > 0
