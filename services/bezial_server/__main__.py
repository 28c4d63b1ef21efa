from bezial_server.cli import main

main()
