pytest_plugins = ["tests.support.selection", "tests.support.ordering", "tests.support.fixtures"]
