"""A job of many ranks: one clock, its communication, and the rank that holds the others up."""
