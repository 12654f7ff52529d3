from notespan.cli import main

main()
