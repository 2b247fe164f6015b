"""The participants' API, which docs/api.md describes."""
