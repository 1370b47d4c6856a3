"""Why is a step slow? Analyses over the tables that every profile is imported into."""
