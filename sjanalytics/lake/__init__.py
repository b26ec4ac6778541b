"""The lake: its tables, the commit that changes them, and the SQL that reads them.

Nothing is imported here, so that a refresh with nothing to do loads no data library.
"""
