"""A standing hall: accounts, ladders and competitions, above many short runs."""
