from fsm_call.cli.main import main

main()
