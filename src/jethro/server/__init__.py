"""The HTTP server: LibreTranslate's API, OPUS-CAT's, Jethro's own calls, and a page."""
