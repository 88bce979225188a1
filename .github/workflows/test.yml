name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  rocm:
    runs-on: ubuntu-24.04
    container: rocm/dev-ubuntu-24.04:6.4.3
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: ci/test
