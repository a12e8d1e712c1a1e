"""What any trained agent needs: weights as plain arrays, inference in NumPy, and a watch on its inputs."""
