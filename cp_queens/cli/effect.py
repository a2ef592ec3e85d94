"""The `effect` command."""

from dataclasses import replace

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json
from cp_queens.cli.solve import print_solutions
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.errors import InputError
from cp_queens.questions import effect as question
from cp_queens.views import changes, terminal
from cp_queens.views.progress import status_line


@options.takes_model
def effect(
    recipe: Recipe,
    n: options.Size = None,
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    as_json: options.Json = False,
) -> int:
    """Say what the constraints of --where, --place and --block do to the solutions."""
    if not (recipe.where or recipe.place or recipe.block):
        raise InputError('effect needs a constraint to judge: give --where, as in "q[0] < q[1]", --place or --block')
    size, model = replace(recipe, where=(), place=(), block=()).sized(options.parse_size(n))
    extended, chosen = model.copy(), options.parse_solver(solver)
    recipe.extend(extended, size)
    added = extended.constraints[len(model.constraints) :]
    with status_line(lambda: "comparing the solutions before and after"):
        report, interrupted = even_if_interrupted(
            lambda: question.effect(model, added, solver=chosen, time_limit=time_limit)
        )
    mentioned = {x.declaration.name for constraint in added for x in constraint.scope}
    lost = report.witness and report.witness.project(
        x for x in report.witness if x in mentioned or x not in model.hidden
    )
    if as_json:
        fields = {key: getattr(report, key) for key in ("solver", "verdict", "before", "after", "complete", "seconds")}
        print_json({**fields, "witness": None if lost is None else lost.as_json()})
    else:
        terminal.say("\n".join(changes.about_effect(report)))
        print_solutions(model, [] if lost is None else [lost], "board")
    return exit_code(report.complete, interrupted)
