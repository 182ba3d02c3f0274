"""One module per command. Each has `run(arguments, progress)`, which returns an `Output`."""
