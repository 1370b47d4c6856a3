"""The dashboard's analyses: charts, distributions, tensor slices and exports."""
