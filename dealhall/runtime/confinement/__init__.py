"""Runs an outside agent where it can read only its own files, and reach only the hub.

`own_files` says which files are an agent's, and `packages` and `installations` which are its interpreter's.
`sandbox` turns those into a command that starts `enter`, which makes the namespaces.
"""
