"""The results, the report, the planner and the exports."""
