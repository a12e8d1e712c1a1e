"""What travels between agents and the hub: messages, encodings, limits and error codes."""

PROTOCOL = 1
URL_VARIABLE = "DEALHALL_URL"
WS_URL_VARIABLE = "DEALHALL_WS_URL"
BROKER_VARIABLE = "DEALHALL_BROKER"
TOKEN_VARIABLE = "DEALHALL_TOKEN"
REFEREE = "referee"  # The seat, the role and the name of a game's outside program.
UNFAMILIAR_RECORD = "unfamiliar_inputs"  # A trained agent's word that it met what it was not trained on.
ERROR_RECORD = "error"  # The hub lists these beside the results.
CALL_RECORD = "model_call"  # The hub counts their tokens against the run's budget.
HALT_RECORD = "halt"  # A built-in agent's word that it cannot play on. No other agent may halt a run.
