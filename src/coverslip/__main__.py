"""`python -m coverslip`."""

from coverslip.cli.app import app

app(prog_name="coverslip")
