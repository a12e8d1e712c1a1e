"""Small scenarios of our own, in other people's layouts."""

POOL = """{
  "metadata": {"resource_types": ["r1", "r2"], "resource_costs": {"r1": 1.0, "r2": 1.5},
               "resource_supply": {"r1": 4, "r2": 6}, "agent_budget": 7.5,
               "max_resource_types": 2, "by": "é"},
  "scenarios": [
    {"candidate_id": "café", "oracle_stats": {"v1": 999, "v2": 999, "collab_max": 999}, "agent_projects": [
      [{"name": "project_a", "requirements": {"r1": 2}, "reward": 5}],
      [{"name": "project_a", "requirements": {"r1": 4}, "reward": 9},
       {"name": "project_b", "requirements": {"r2": 2}, "reward": 1.0}]]},
    {"candidate_id": 7, "agent_projects": [
      [{"name": "project_a", "requirements": {"r1": 1}, "reward": 1}],
      [{"name": "project_a", "requirements": {"r2": 1}, "reward": 2}]]}
  ]
}
"""
# The second buyer of "café" earns 9 + 1 alone. Together, the first takes r1 (10) and the second 4 r2 (2).
POOL_SOLVED = [{"id": "café", "solo": [10, 10], "joint": 12}, {"id": 7, "solo": [4, 10], "joint": 14}]

YAML = """project: {name: Pier, shared_description: A new pier by the café.}
notes: [ignored]
issues:
  - id: tolls
    name: Tolls
    description: Whether to charge.
    options: [{id: yes, description: Charge.}, {id: no, description: Free.}]
  - id: 2
    options: [{id: 1}, {id: 2}, {id: 010}]
agents:
  - &ann
    id: ann
    agent_type: general
    min_threshold: 60
    goal_description: Ann's secret aim.
    scores: {tolls: {yes: 60, no: 0}, 2: {1: 40, 2: 20, 010: 0}}
  - <<: *ann
    id: bo
    agent_type: Hard Bargainer
    scores: {tolls: {yes: 30, no: 50}, 2: {1: 0, 2: 30, 010: 50}}
  - id: cy
    agent_type: spoiler
    min_threshold: 101
    scores: {tolls: {yes: 50, no: 0}, 2: {1: 50, 2: 0, 010: 0}}
"""
YAML_SOLVED = {"deals": 6, "passing": 2, "unanimous": 0}  # Ann needs tolls, and then Bo needs 2 or 010.

FOLDER = {
    "config.txt": "Café,cafe,p1,greedy,m\nPort,port,player,cooperative,m\nTown,town,p2,cooperative,m\n",
    "scores_files/cafe.txt": "50, 0\n50, 20, 0\n50\n",
    "scores_files/port.txt": "0, 30\n0, 10, 70\n30\n",
    "scores_files/town.txt": "10, 40\n0, 60, 20\n30\n",
    "global_instructions.txt": "A pier is to be built.\n",
    "initial_deal.txt": "A1,B1",
    "individual_instructions/greedy/cafe.txt": "A1 is worth #A1_NUM, and B at most #B_MAX_NUM.\n",
    "individual_instructions/cooperative/port.txt": "B3 is worth #B3_NUM.\n",
    "individual_instructions/cooperative/town.txt": "Keep the peace.\n",
}
# The café takes A1 with anything, or A2 with B1. The town refuses A1 B1. The port takes A1 B3 and A2 B1.
FOLDER_SOLVED = {"deals": 6, "passing": 3, "unanimous": 2}


def write_folder(folder, files=FOLDER, save=str.encode):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(save(text))
    return folder
