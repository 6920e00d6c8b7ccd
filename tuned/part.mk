# Targets that need the solution.
