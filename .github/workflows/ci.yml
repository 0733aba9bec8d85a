name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  MAVEN_ARGS: --batch-mode --no-transfer-progress

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: pip install -r .ci/requirements.txt
      - run: tests/lint

  # The README's two commands. The second includes Hive 4.0.1 and Spark 3.5, here with the slow tests,
  # and on Linux the Python package's tests.
  verify:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, java: 17 }
          - { os: ubuntu-24.04-arm, java: 21 }
          - { os: macos-15, java: 17 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: "${{ matrix.java }}", cache: maven }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - name: Install R and the trainers, for the tests of apply and of the Python package
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y r-base-core
          pip install -r rust-core/python/tests/requirements.txt
      - run: hive-scripts/run-hql
      - run: mvn verify -Plong

  emulate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add {x86_64,aarch64}-unknown-linux-musl
      - run: sudo apt-get update && sudo apt-get install -y qemu-user
      - run: tests/emulate

  release:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - if: github.ref_type == 'tag'
        run: rust-core/dist/version "$GITHUB_REF_NAME"
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17, cache: maven }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: rust-core/dist/release
      - uses: actions/upload-artifact@v4
        with: { name: scoredata, path: target/dist/release, if-no-files-found: error }

  downloads:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17, cache: maven }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - uses: actions/download-artifact@v4
        with: { name: scoredata, path: target/dist/release }
      - run: tests/downloads/run

  # Only a draft, which nobody sees until a maintainer publishes it.
  draft:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: [lint, verify, emulate, downloads, pyspark]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: scoredata }
      - env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "CHANGELOG.md lists the changes and the upgrade steps." ./*

  hosts:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        host: [hive-2.3, hive-3.1, hive-4.1, hive-4.2, hiveserver2, yarn, spark-4, spark-4.3, spark-cluster]
    # Later releases of Ubuntu restrict the user namespace in which the YARN cluster runs.
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          cache: maven
          # The last is the default.
          java-version: |
            8
            21
            17
      - run: sudo apt-get update && sudo apt-get install -y r-base-core python3-pandas
      - run: JAVA8_HOME=$JAVA_HOME_8_X64 JAVA21_HOME=$JAVA_HOME_21_X64 tests/sql/run ${{ matrix.host }}

  pyspark:
    strategy:
      fail-fast: false
      matrix:
        # Batches pass through pandas in the first, and not in the second.
        pyspark: [4.0.1, 4.3.0]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17, cache: maven }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: pip install ./rust-core/python -r rust-core/python/tests/requirements.txt "pyspark[connect]==${{ matrix.pyspark }}"
      - run: mvn package -DskipTests --projects java-udf --also-make
      - run: pytest rust-core/python/tests

  soak:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17, cache: maven }
      - run: tests/sql/soak
