"""What `mindinsight.debugger` offers, under the names and arguments of MindInsight 2.3."""
