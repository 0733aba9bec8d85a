"""Writes the `pmml_*` fixtures."""

from fixture import Run

from . import documents, judges, trained

run = Run.from_arguments()
for name, recipe in trained.recipes(run).items():
    if run.wants(name):
        trained.make(run, name, recipe)
for name, write in documents.ALL.items():
    if run.wants(name):
        judges.make(run, name, write)
