"""The engine: it runs phases on targets, and turns what they record into results.

A `Job` says what is asked. A `Task` is one target on one entry point, with its phases and its
recorder. `run` executes the tasks, has their failures triaged, and gives each invariant a status.
"""
