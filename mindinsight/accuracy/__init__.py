"""Accuracy: where do two runs first differ?"""
