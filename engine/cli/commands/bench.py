def command() -> None:
    """Search fixed positions, and print the nodes and the nodes a second."""
    from engine.arena.bench import bench

    result = bench()
    print(f"{result.nodes} nodes")
    print(f"{result.nodes / result.seconds:.0f} nodes a second")
