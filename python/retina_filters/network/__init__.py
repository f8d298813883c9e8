"""Running a trained network: its inputs, its file and its session."""
