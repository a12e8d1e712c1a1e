"""A hall's database and folder: opening them together, backing them up, and keeping them in bounds."""
