from sjanalytics.cli import main

main()
