"""Figures for print: told apart by shape and lightness, so colour is never needed."""
