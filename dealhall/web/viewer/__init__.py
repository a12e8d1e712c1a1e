"""The server behind `dealhall view`. Every answer is read afresh from the journal, so none is stale."""
