"""Results as one HTML page that needs no network. Python marks up the notes; the script adds arrows and filters."""
