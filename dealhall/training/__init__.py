"""Learning environments, and the trainers of the learned engines. docs/training.md describes both."""
