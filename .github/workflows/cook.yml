name: cook

on: [push, pull_request]

permissions:
  contents: read

jobs:
  cook-pc:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: setup.cfg
      - run: sudo apt-get update && sudo apt-get install -y glslc && pip install .
      # Each commit saves its own copy, and starts from the newest one before it.
      - uses: actions/cache@v4
        with:
          path: build/pak/pc
          key: cook-pc-${{ github.sha }}
          restore-keys: cook-pc-
      - run: scons -k platform=pc strict=1 store_size=2GB cook
      - uses: actions/upload-artifact@v4
        with:
          name: pak-pc
          path: build/pak/pc/*.pak*
          if-no-files-found: error

  cook-mobile:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: setup.cfg
      - run: sudo apt-get update && sudo apt-get install -y glslc && pip install .
      # Each commit saves its own copy, and starts from the newest one before it.
      - uses: actions/cache@v4
        with:
          path: build/pak/mobile
          key: cook-mobile-${{ github.sha }}
          restore-keys: cook-mobile-
      - run: scons -k platform=mobile strict=1 store_size=2GB cook
      - uses: actions/upload-artifact@v4
        with:
          name: pak-mobile
          path: build/pak/mobile/*.pak*
          if-no-files-found: error
