from taxiline.cli import main

main()
