"""The Universal Shogi Interface: our players in a GUI, and other engines as our players."""
