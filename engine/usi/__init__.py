"""The Universal Shogi Interface: our players in a GUI."""
