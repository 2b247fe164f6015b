from engine.cli.playing import say
from engine.players.compiling import compile_everything


def command() -> None:
    """Compile the engine now, so that nothing waits for it later."""
    compile_everything(lambda part: say(f"Preparing {part}."))
    say("The engine is ready.")
