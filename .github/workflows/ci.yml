name: CI

on:
  push:
    branches: [main]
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

  # The README's two commands. The second includes Hive 4.0.1 and Spark 3.5, here with the slow tests.
  verify:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, java: 17 }
          - { os: ubuntu-24.04-arm, java: 21 }
          - { os: macos-15, java: 17 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: "${{ matrix.java }}", cache: maven }
      - name: Install R and pandas, for the tests of apply
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y r-base-core python3-pandas
      - run: hive-scripts/run-hql
      - run: mvn verify -Plong

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17, cache: maven }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: pip install -r rust-core/dist/requirements.txt
      - run: rustup target add {x86_64,aarch64}-unknown-linux-{gnu,musl}
      - run: sudo apt-get update && sudo apt-get install -y qemu-user
      - run: mvn package -Prelease --projects java-udf --also-make
      - run: tests/emulate
      - uses: actions/upload-artifact@v4
        with:
          name: scoredata
          path: |
            java-udf/target/scoredata.jar
            target/dist/linux-*/scoredata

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
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        # Batches pass through pandas in the first, and not in the second.
        pyspark: [4.0.1, 4.3.0]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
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
