"""One module for each agent framework. Importing a module imports its framework."""
