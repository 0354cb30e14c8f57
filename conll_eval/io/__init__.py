"""From bytes to lines and fields, and atomic output."""
