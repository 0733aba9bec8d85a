<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>scoredata</groupId>
    <artifactId>scoredata-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>scoredata-rust-tests</artifactId>
  <packaging>pom</packaging>
  <description>Runs the Rust tests, and the Python package's if its test tools are installed. As a module of their own, they run beside the others under mvn --threads.</description>

  <properties>
    <scoredata.root>${project.basedir}/..</scoredata.root>
    <cargo.features></cargo.features>
  </properties>

  <build>
    <directory>${scoredata.root}/target/rust-tests</directory>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <skip>${cargo.test.skip}</skip>
          <workingDirectory>${scoredata.root}</workingDirectory>
          <environmentVariables>
            <PYO3_BUILD_EXTENSION_MODULE>1</PYO3_BUILD_EXTENSION_MODULE>
            <PYO3_NO_PYTHON>1</PYO3_NO_PYTHON>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <id>cargo-test</id>
            <phase>integration-test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>bash</executable>
              <!-- tests/count reads both files. The SQL tests take longer, so they get the processor first. -->
              <commandlineArgs>-o pipefail -c "mkdir -p target; touch target/tests-started; nice cargo test --workspace ${cargo.features} --locked --target-dir target | tee target/cargo-test.log"</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>python-test</id>
            <phase>integration-test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>nice</executable>
              <!-- The tests on PySpark need the JAR, which may be in the making now. -->
              <commandlineArgs>rust-core/python/test --if-installed -k "not test_spark"</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Builds the Python extension along, so that its tests need no second build. -->
      <id>linux</id>
      <activation>
        <os>
          <name>Linux</name>
        </os>
      </activation>
      <properties>
        <cargo.features>--all-features</cargo.features>
      </properties>
    </profile>
  </profiles>
</project>
