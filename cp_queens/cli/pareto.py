"""The `pareto` command."""

from typing import Annotated, Literal

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, print_json
from cp_queens.cli.solve import print_solutions
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.notation import counted
from cp_queens.questions import pareto as question
from cp_queens.questions.results import SolveResult
from cp_queens.views import changes, terminal


@options.takes_model
def pareto(
    recipe: Recipe,
    n: options.Size = None,
    format: Annotated[Literal["board", "svg"], Option(help="Text, or a plot of two objectives.")] = "board",
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    as_json: options.Json = False,
) -> int:
    """Find the trade-offs between the objectives: one solution for each point that no solution beats."""
    model, points, ending = recipe.build(options.parse_size(n)), list[SolveResult](), Exit.ANSWERED
    stream = question.pareto(model, solver=options.parse_solver(solver), time_limit=time_limit)
    if format == "svg":
        from cp_queens.views import front  # matplotlib is slow to import

        front.require_two(model.goals)
    try:
        points.extend(stream)
    except TimeoutError:
        ending = Exit.CUT_SHORT
    except KeyboardInterrupt:
        ending = Exit.INTERRUPTED
    points.sort(key=lambda point: [goal.sign * value for goal, value in zip(model.goals, point.objective)])
    is_complete, found = (
        ending == Exit.ANSWERED,
        [(point, point.solution) for point in points if point.solution is not None],
    )
    if as_json:
        rows = [
            {"objective": point.objective, "broken": point.broken, "solution": each.as_json()} for point, each in found
        ]
        print_json({"points": rows, "complete": is_complete})
        return ending
    if format == "svg":
        terminal.write(front.front_svg(model.goals, [point.objective for point in points], is_complete))
    for point, solution in found if format == "board" else ():
        terminal.say(f"Objectives: {point.objective}", "bold")
        for line in changes.about_answer(point):
            terminal.say(line)
        print_solutions(model, [solution], format)
        terminal.write()
    summary = f"{counted(len(points), 'point')} that no solution beats." if points else "There is no solution."
    incomplete = f"Incomplete: stopped after {counted(len(points), 'point')}, and there may be more."
    (terminal.say if format == "board" else terminal.note)(summary if is_complete else incomplete)
    return ending
