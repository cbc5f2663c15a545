from bitmine.cli import main

raise SystemExit(main())
