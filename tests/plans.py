"""Seeded schedules, tours and routes of any size, for the tests of the solvers that look for them."""

import random

from cp_queens import load_model


def job_shop(jobs, machines, seed=0):
    chance = random.Random(seed)
    orders = [chance.sample(range(machines), machines) for _ in range(jobs)]
    durations = [[chance.randint(1, 20) for _ in order] for order in orders]
    return load_model("jobshop", data={"machines": orders, "durations": durations})


def flexible_shop(jobs, machines, seed=0):
    chance = random.Random(seed)

    def task():
        return [(machine, chance.randint(0, 9)) for machine in chance.sample(range(machines), chance.randint(1, 2))]

    return load_model("flexible_jobshop", data={"jobs": [[task() for _ in range(3)] for _ in range(jobs)]})


def project(tasks, seed=0):
    chance = random.Random(seed)
    data = {
        "durations": [chance.randint(0, 6) for _ in range(tasks)],
        "demands": [[chance.randint(0, 4) for _ in range(tasks)] for _ in range(2)],
        "capacities": [5, 6],
        "precedences": [sorted(chance.sample(range(tasks), 2)) for _ in range(tasks // 2)],
    }
    return load_model("rcpsp", data=data)


def distances(size, seed=0, is_symmetric=True):
    chance = random.Random(seed)
    points = [(chance.randrange(100), chance.randrange(100)) for _ in range(size)]
    uphill = 0 if is_symmetric else 1
    return [
        [abs(x - u) + abs(y - v) + uphill * (u * y % 17) * ((x, y) != (u, v)) for u, v in points] for x, y in points
    ]


def tour(size, seed=0, is_symmetric=True):
    return load_model("tsp", data={"distances": distances(size, seed, is_symmetric)})


def routes(size, seed=0):
    chance = random.Random(seed)
    demands = [0, *(chance.randint(0, 5) for _ in range(size - 1))]
    data = {"distances": distances(size, seed), "demands": demands, "capacity": 12, "vehicles": (1, size)}
    return load_model("vrp", data=data)
