"""The entry points that stand in for the Java class and for conlleval.pl."""
