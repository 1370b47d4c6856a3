"""MindInsight 2.3's routes, answering in their old shapes from our store."""
