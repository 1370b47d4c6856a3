"""From a recording to the tables of the cache. Only a few columns are in memory at a time."""
