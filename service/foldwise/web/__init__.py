"""The web page and the report: static files, and the way to pack them into one."""
