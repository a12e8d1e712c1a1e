"""Small cases of the bargain game, in the form that a journal keeps."""

from dealhall.games.bargain.rules.case import Case


def case(id="offer", sides=("Candidate", "Recruiter"), **each):
    """Two opposed issues. `each` is set on every side, and sides after the second agree with the first."""
    points = [
        {"Salary": {"80k": 0, "90k": 2000}, "Start": {"June": 800, "August": 0}},
        {"Salary": {"80k": 3000, "90k": 1500}, "Start": {"June": 0, "August": 400}},
    ]
    return Case.model_validate(
        {
            "id": id,
            "story": f"The story of {id} is told to everybody, and is kept once.",
            "issues": {"Salary": {"options": ["80k", "90k"]}, "Start": {"options": ["June", "August"]}},
            "sides": [
                {"name": name, "brief": f"What only the {name} is told, at some length.", "no_deal": 1000}
                | {"points": points[index == 1]}
                | each
                for index, name in enumerate(sides)
            ],
        }
    ).model_dump()


def study(cases, agents=("boulware", "conceder"), rules=None, **more):
    agents = [agent if isinstance(agent, dict) else {"name": agent} for agent in agents]
    rules = {"scenarios": cases, "turns": 4} | (rules or {})
    return {"game": "bargain", "seed": 1, "rules": rules, "agents": agents} | more
