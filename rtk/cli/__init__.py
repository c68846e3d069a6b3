"""The command line: commands as typer commands, and errors as exits."""
