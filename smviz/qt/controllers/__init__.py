"""The owners of the window's state. Every change to the workspace goes through one."""
