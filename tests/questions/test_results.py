from cp_queens import certify, compare, count, queens, solutions, solve


def test_a_result_is_true_when_it_holds_a_solution():
    for question in (solve, count, solutions):
        assert question(queens(4)) and not question(queens(3))
    assert not solve(queens(4), time_limit=0)


def test_asking_whether_a_stream_has_a_solution_loses_none():
    stream = solutions(queens(4))
    assert stream and stream and len(list(stream)) == 2 and stream


def test_the_json_of_a_false_report_keeps_its_runs(cli):
    document = cli("compare", 4, "--against", "toroidal", "--solver", "backtrack", "--time-limit", 0, "--json").json
    assert (len(document["runs"]), len(document["against_runs"])) == (1, 1)


def test_a_certificate_is_true_when_it_is_written_or_valid(tmp_path):
    assert not certify(queens(4), output=tmp_path / "cut", time_limit=0)
    assert certify(queens(4), output=tmp_path / "four") and certify(queens(4), check=tmp_path / "four")
    (tmp_path / "four" / "solutions.jsonl").write_text("")
    assert not certify(queens(4), check=tmp_path / "four")


def test_a_report_is_true_when_the_solvers_agree():
    model, options = queens(4), {"solvers": "backtrack"}
    assert compare(model, **options)
    assert not compare(model, against=model.given(model["q"][0] == 1), **options)
    assert not compare(model, time_limit=0, **options)
