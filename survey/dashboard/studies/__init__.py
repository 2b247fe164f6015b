"""The pages on which a study is designed, opened, recruited for and kept."""
