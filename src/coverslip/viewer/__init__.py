"""The zoomable viewer: a server on this computer alone, and its page."""
