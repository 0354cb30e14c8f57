"""The commands: argument parsing, output and exit statuses."""
