"""The gallery reads the usual files of each field, and a model file may read its own."""

import bz2
import gzip
import lzma
import re
import warnings

import pytest

from cp_queens import InputError, bench, load_model, solve
from cp_queens.inputs.gallery import load_data

SHOP = {"machines": [[0, 1, 2], [0, 2, 1]], "durations": [[3, 2, 2], [2, 1, 4]]}
FLEXIBLE = {"jobs": [[[[0, 1], [1, 2]]], [[[0, 1]], [[2, 1], [1, 1]]]]}
OR_LIBRARY = " ++++++\n instance tiny\n ++++++\n A 2x3 shop\n 2 3\n 0 3 1 2 2 2\n 0 2 2 1 1 4\n ++++++\n"
TAILLARD = "Nb of jobs, Nb of Machines\n2 3 84 39 12 10\nTimes\n3 2 2\n2 1 4\nMachines\n1 2 3\n1 3 2\n"
POINTS = "NAME: t\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: {}\nNODE_COORD_SECTION\n1 0 0\n2 1.5 2\n3 10.3 0\nEOF\n"
MATRIX = "TYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}\n"
FLEET = (
    "COMMENT : (No of trucks: 2)\nCAPACITY : 9\nDEMAND_SECTION\n1 0\n2 4\n3 5\nDEPOT_SECTION\n1\n-1\n"
    + POINTS.format("EUC_2D").replace("TSP", "CVRP")
)
PROJECT = """\
  - nonrenewable : 0 N
****
PROJECT INFORMATION:
pronr. #jobs rel.date duedate tardcost MPM-Time
1 1 0 5 1 5
****
PRECEDENCE RELATIONS:
jobnr. #modes #successors successors
1 1 1 2
2 1 1 3
3 1 0
****
REQUESTS/DURATIONS:
jobnr. mode duration R 1 R 2
----
1 1 0 0 0
2 1 5 2 1
3 1 0 0 0
****
RESOURCEAVAILABILITIES:
R 1 R 2
4 3
****
"""
PATTERSON = "3 2\n4 3\n0 0 0 1 2\n5 2 1\n 1 3\n0 0 0 0\n"
SOLOMON = """\
C101

VEHICLE
NUMBER     CAPACITY
  25         200

CUSTOMER
CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME
    0      4         5          0          0       100          0
"""


@pytest.fixture
def read(tmp_path):
    warnings.filterwarnings("ignore", "distances are rounded")

    def call(model, text, encoding="utf-8"):
        (tmp_path / "instance").write_text(text, encoding)
        data = load_data(model, tmp_path / "instance")
        return data | ({"distances": list(data["distances"])} if "distances" in data else {})

    return call


@pytest.mark.parametrize(
    ("model", "text", "expected"),
    [
        *(("jobshop", text, SHOP) for text in (OR_LIBRARY, TAILLARD, "2 3\n3 2 2\n2 1 4\n1 2 3\n1 3 2")),
        ("jobshop", '{"machines": [[0]], "durations": [[1]]}', {"machines": [[0]], "durations": [[1]]}),
        ("flexible_jobshop", "2 3 1.7\n1 2 1 1 2 2\n2 1 1 1 2 3 1 2 1\n", FLEXIBLE),
        ("flexible_jobshop", "2 3\n1 2 0 1 1 2\n2 1 0 1 2 2 1 1 1\n", FLEXIBLE),
        ("colouring", "c a path\np edge 3 3\ne 1 2\ne 2 1\ne 3 2\n", {"nodes": 3, "edges": [(0, 1), (1, 2)]}),
        ("rcpsp", PROJECT, {"demands": [[0, 2, 0], [0, 1, 0]], "capacities": [4, 3], "precedences": [[0, 1], [1, 2]]}),
        ("rcpsp", PATTERSON, {"durations": [0, 5, 0], "demands": [[0, 2, 0], [0, 1, 0]], "capacities": [4, 3]}),
        ("rcpsp", "2 0\n4 1 2\n1 0\n", {"durations": [4, 1], "demands": [], "precedences": [[0, 1]]}),
        ("tsp", "VEHICLES : 1\n" + POINTS.format("EUC_2D"), {"distances": [[0, 3, 10], [3, 0, 9], [10, 9, 0]]}),
        ("vrp", FLEET, {"demands": [0, 4, 5], "capacity": 9, "vehicles": [2, 2]}),
        ("vrp", FLEET.replace("COMMENT : (No of trucks: 2)", "VEHICLES : 1"), {"vehicles": [0, 1]}),
    ],
)
def test_each_layout_as_it_is_saved(read, model, text, expected):
    assert expected.items() <= read(model, text).items()
    assert expected.items() <= read(model, text.replace("\n", "\r\n"), "utf-16").items()
    assert "{" in text or expected.items() <= read(model, text.replace(" ", "\N{NO-BREAK SPACE}")).items()


@pytest.mark.parametrize(
    ("rule", "row"),
    [
        ("EUC_2D", [0, 3, 10]),
        ("CEIL_2D", [0, 3, 11]),
        ("ATT", [0, 1, 4]),
        ("MAN_2D", [0, 4, 10]),
        ("GEO", [0, 303, 1169]),
    ],
)
def test_each_rule_rounds_in_its_own_way(read, rule, row):
    assert read("tsp", POINTS.format(rule))["distances"][0] == row


@pytest.mark.parametrize(
    ("layouts", "numbers"),
    [
        ("UPPER_ROW LOWER_COL", "1 2 3 4\n5 6"),
        ("LOWER_ROW UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_DIAG_ROW UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_ROW LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
        ("FULL_MATRIX", "9999 1 2 3 1 9999 4 5 2 4 9999 6 3 5 6 9999"),
    ],
)
def test_each_layout_of_a_matrix(read, layouts, numbers):
    for layout in layouts.split():
        matrix = read("tsp", MATRIX.format(layout, numbers))["distances"]
        assert matrix == [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def test_a_full_matrix_keeps_its_direction(read):
    assert read("tsp", MATRIX.format("FULL_MATRIX", " ".join(map(str, range(16)))))["distances"][1] == [4, 0, 6, 7]


@pytest.mark.parametrize(
    ("model", "text", "message"),
    [
        ("jobshop", OR_LIBRARY * 2, "a second instance"),
        ("jobshop", "2 3\n0 3 1 2 2 2\n", "2 lines must follow"),
        ("jobshop", "1 2\n0 3 2 2\n", "2 machines, but their numbers go from 0 to 2"),
        ("jobshop", "1 2\n0 3.5 1 2\n", "line 2: expected a whole number"),
        ("flexible_jobshop", "1 2\n2 1 0 5 2 0 1\n", "task 2 are missing or cut short"),
        ("flexible_jobshop", "1 2\n1 1 0 5 7\n", "more numbers follow"),
        ("rcpsp", PROJECT.replace("0 N", "2 N"), "nonrenewable resources are not supported"),
        ("rcpsp", PROJECT.replace("2 1 1 3", "2 3 1 3"), "several modes"),
        ("rcpsp", PROJECT.replace("2 1 1 3", "2 1 2 3"), "its number of successors"),
        ("rcpsp", PROJECT + "TIME LAGS:\n1 2 3", "'TIME LAGS' is not supported"),
        ("tsp", POINTS.format("XRAY1"), "XRAY1 is not supported"),
        ("tsp", POINTS.format("GEO").replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "FIXED_EDGES_SECTION is not"),
        ("tsp", POINTS.format("GEO").replace("3 10.3 0\n", ""), "one line for each node"),
        ("tsp", POINTS.format("GEO").replace("DIMENSION: 3", "DIMENSION: 85900"), "from 1 to 2,000"),
        ("tsp", FLEET, "TYPE CVRP is not supported"),
        ("vrp", "TIME_WINDOW_SECTION\n1 0 9\n" + FLEET, "line 1: the file has time windows"),
        ("vrp", FLEET.replace("CVRP", "VRPTW"), "time windows"),
        *((model, SOLOMON, "line 8: the file has time windows") for model in ("vrp", "tsp")),
        ("vrp", "DISTANCE : 200\n" + FLEET, "limits on the length of a route"),
        ("vrp", FLEET.replace("CAPACITY : 9", "CAPACITY : 0"), "capacity must be positive"),
        ("tsp", "VEHICLES : 2\n" + POINTS.format("GEO"), "line 1: a tour has one vehicle"),
        ("rcpsp", PATTERSON.replace(" 1 3", " 1 4"), "line 5: a successor of task 2 must be from 1 to 3"),
        ("rcpsp", PATTERSON.replace(" 1 3", " 900000000 3"), "must be from 1 to 3"),
        ("rcpsp", PATTERSON[:-3], "line 6: the file ends before the end of task 3"),
        ("rcpsp", PATTERSON + "7", "line 7: the file has 3 tasks, but more numbers follow"),
        ("colouring", "p edge 900000000 1\ne 1 2", "line 1: the file has 900,000,000 nodes, and the limit is 100,000"),
        ("colouring", '{"nodes": 900000000, "edges": []}', "the limit is 100,000"),
        *(
            (model, text, "line 1: .* the limit is 100,000")
            for model in ("jobshop", "flexible_jobshop", "rcpsp")
            for text in ("900000000 1\n1 1 0 5", "1 900000000\n1 1 0 5")
        ),
        ("flexible_jobshop", "1 1\n900000000 1 0 5", "line 2: .* the limit is 100,000"),
        ("rcpsp", PROJECT.replace("1 1 0 5", "1 900000000 0 5"), "line 5: .* the limit is 100,000"),
        ("vrp", FLEET.replace("DIMENSION: 3", "DIMENSION: 501"), "line 12: .* from 1 to 500"),
        ("knapsack", '{"values": [1],\n"weights": ["a"], "capacity": 1}', "line 2: .* must be a whole number"),
        ("knapsack", '{"values": [1],\n"wieghts": [1], "capacity": 1}', "line 2: knapsack has no parameter"),
        ("vrp", FLEET.replace("1\n-1", "1\n2\n-1"), "only one depot"),
        ("colouring", "p edge 3 5\ne 1 2\n", "should have 5 edges"),
        ("colouring", "p edge 3 1\ne 1 2\nn 1 7\n", "begin with 'n' are not supported"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(cli, tmp_path, model, text, message):
    (file := tmp_path / "instance").write_text(text)
    code, out, err = cli("solve", "--model", model, "--data", file)
    assert (code, out) == (2, "") and err.splitlines()[-1].startswith(f"error: {file}") and re.search(message, err)


def test_an_error_in_a_param_does_not_blame_the_data_file(cli, tmp_path):
    (file := tmp_path / "a.json").write_text('{"values": [1], "weights": [1], "capacity": 1}')
    assert cli("solve", "--model", "knapsack", "--data", file, "--param", "capacity=a").err.startswith(
        "error: knapsack"
    )


@pytest.mark.parametrize("stated", [5, 3])
def test_the_advice_on_edges_from_a_node_to_itself_works(read, stated):
    text = f"p edge 3 {stated}\ne 1 2\ne 2 1\ne 3 3\ne 3 3\ne 2 3\n"
    with pytest.raises(InputError, match="line 4: node 3 has an edge to itself") as caught:
        read("colouring", text)
    loop, old, new = re.findall("`(.*?)`", str(caught.value))
    assert read("colouring", text.replace(f"\n{loop}", "").replace(old, new))["edges"] == [(0, 1), (1, 2)]


def test_the_output_says_when_distances_are_rounded(cli, tmp_path):
    for model, text, is_rounded in ("vrp", FLEET, True), ("tsp", MATRIX.format("UPPER_ROW", "1 2 3 4 5 6"), False):
        (tmp_path / "instance").write_text(text)
        done = cli("solve", "--model", model, "--data", tmp_path / "instance", "--solver", "backtrack")
        assert (done.code, "distances are rounded to whole numbers" in done.err) == (0, is_rounded)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, bytes])
@pytest.mark.parametrize("text", [OR_LIBRARY, str(SHOP).replace("'", '"')])
def test_a_compressed_file_is_known_by_its_contents(tmp_path, compress, text):
    (tmp_path / "shop.gz").write_bytes(compress(text.encode()))
    assert load_data("jobshop", tmp_path / "shop.gz") == SHOP


@pytest.mark.parametrize(("length", "message"), [(100, "damaged or cut short"), (None, "limit of 20,000,000 bytes")])
def test_a_compressed_file_that_cannot_be_read(tmp_path, length, message):
    (tmp_path / "shop.gz").write_bytes(gzip.compress(b" " * 20_000_001)[:length])
    with pytest.raises(InputError, match=message):
        load_data("jobshop", tmp_path / "shop.gz")


def test_a_nonogram_run_past_its_line_takes_no_memory():
    assert solve(load_model("nonogram", rows=[[9 * 10**12]], columns=[[1]]), solver="sat").status == "unsatisfiable"


def test_a_model_file_reads_its_own_format(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from cp_queens import Model\n"
        "def read(path): return {'top': len(path.read_bytes())}\n"
        "def build(*, top): m = Model(); m.int_var('x', range(top)); return m\n"
    )
    (tmp_path / "data.bin").write_bytes(bytes(range(200)))
    assert cli("count", "--model", tmp_path / "mine.py", "--data", tmp_path / "data.bin", "--json").json["count"] == 200


def test_bench_gives_each_file_of_a_folder_to_the_model_that_reads_it(tmp_path):
    (folder := tmp_path / "files").mkdir()
    for name, text in {"shop": OR_LIBRARY, "three.tsp": POINTS.format("EUC_2D"), "README.md": "Notes"}.items():
        (folder / name).write_text(text)
    with pytest.warns(UserWarning, match="README.md"):
        records = bench(models=["jobshop", "tsp"], data=folder, task="solve", solvers=["backtrack"], repeats=1)
    assert {(record["model"], record["objective"]) for record in records} == {("jobshop", 10), ("tsp", 22)}


@pytest.mark.parametrize(
    ("model", "file", "optimum"),
    [
        *(("tsp", "burma14.tsp", 3323), ("tsp", "gr17.tsp", 2085), ("tsp", "att48.tsp", 10628)),
        *(("flexible_jobshop", "mk01.txt", 40), ("rcpsp", "j301_1.sm", 43), ("vrp", "P-n16-k8.vrp", 450)),
    ],
)
def test_published_optima(published_data, model, file, optimum):
    assert solve(load_model(model, data=published_data / "instances" / file)).objective == optimum
