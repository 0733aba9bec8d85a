"""Fixtures of PMML: models that trainers export, and documents that are written here."""
