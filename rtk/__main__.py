from rtk.cli.main import main

main()
