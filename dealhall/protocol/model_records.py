"""The records in which an agent accounts for its requests to a model's server."""

from dealhall.protocol import CALL_RECORD

OUTAGE_RECORD = "model_outage"  # A request that the server failed. It uses up no attempt.
CHECK_RECORD = "model_check"  # A request that tests the server, and plays no part in the game.
# Each has `prompt_tokens` and `completion_tokens`, which together are all that was billed.
BILLED_RECORDS = (CALL_RECORD, OUTAGE_RECORD, CHECK_RECORD)
