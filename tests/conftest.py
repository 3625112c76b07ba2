def pytest_addoption(parser):
    parser.addoption("--sql-corpus", help='JSON Lines of {"query": ..., "dialect": ...} to run on the engines too')
    parser.addoption("--sql-mutations", type=int, default=20_000, help="how many mutated statements each engine gets")
