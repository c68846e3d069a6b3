"""Running stages over a stream: sources, workers, the planner, stamps, models and checkpoints."""
