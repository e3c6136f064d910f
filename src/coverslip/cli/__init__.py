"""The command line: options and closing messages. All logic is in the workflows."""
