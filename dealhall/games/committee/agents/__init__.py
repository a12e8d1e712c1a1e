"""Scripted parties for the committee game, and the trust that any party can keep."""
