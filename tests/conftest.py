pytest_plugins = ["tests.support.selection", "tests.support.fixtures"]
