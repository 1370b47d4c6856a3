"""The eight reports of NVIDIA's DLProf, from any profile."""
