# a comment
name: leases
"on": [push]
text: |
  hidden: key
  # still text

jobs: &jobs
  test:
    steps:
    - name: Build
      run: make
    url: http://example.com
  # about the next key
list:
- a
- b: 1
  c: 2
---
- hosts: all
  tasks:
    - ping
