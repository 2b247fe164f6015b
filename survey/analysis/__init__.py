"""Statistics, figures and their explanation: DataFrames in, results out. Never imports Django."""
