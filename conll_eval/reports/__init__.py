"""Report rendering, including the reports of conlleval.pl and the Java class."""
