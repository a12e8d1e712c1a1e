"""What every other package needs: user errors, logs, files and the version."""
