"""Figures, tables, movies and the report."""
