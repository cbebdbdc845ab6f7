import typer
train=typer.Typer();evaluate=typer.Typer()
def adapt():pass
