"""One seat proposes how to share a pot. If the other refuses, both get nothing."""
