"""Large neighbourhood search (Shaw, 1998): keep most of a solution, and search the rest for a better one."""
