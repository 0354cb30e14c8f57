"""From tags to entities, and from entities to counts. Nothing here knows about files."""
