- id: unrot
  name: unrot
  description: Check every local link. Deleting a file or renaming a heading can break links in files that did not change.
  entry: unrot check --offline
  language: python
  pass_filenames: false
  always_run: true
- id: unrot-online
  name: unrot (online)
  description: Check all the links in the changed files.
  entry: unrot check
  language: python
  files: (?i)\.(md|markdown|mdx|qmd|rst|adoc|ipynb|html?)$
  require_serial: true
