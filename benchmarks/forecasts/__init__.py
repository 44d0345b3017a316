"""Forecasts beside their peers: accuracy, coverage, time and memory."""
