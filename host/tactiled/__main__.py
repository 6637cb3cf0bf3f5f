from tactiled.cli.main import tactile

tactile()
