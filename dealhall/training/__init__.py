"""Learning environments, and the trainers of the learned engines. The manual describes both."""
