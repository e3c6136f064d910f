"""A reader for each family of formats. They run in a child process: see `slides.opening`."""
