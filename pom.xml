<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>scoredata</groupId>
  <artifactId>scoredata-parent</artifactId>
  <version>${revision}</version>
  <packaging>pom</packaging>
  <description>Scores tree models inside Hive and Spark. This parent runs cargo before the Java modules.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>tests</module>
    <module>java-udf</module>
    <module>hive-scripts/launcher</module>
    <module>tests/sql/parent</module>
    <module>tests/sql</module>
    <module>tests/sql/hosts</module>
  </modules>

  <properties>
    <!-- The version of every module. rust-core/dist/version checks that Cargo.toml has the same. -->
    <revision>0.2.0</revision>

    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <maven.compiler.release>8</maven.compiler.release>

    <!-- What the functions are compiled against. Set them to a cluster's own versions if need be. -->
    <hive.version>4.0.1</hive.version>
    <hadoop.version>3.3.6</hadoop.version>
    <spark.version>3.5.10</spark.version>

    <!-- The top of the repository. Each module sets it again, relative to itself. -->
    <scoredata.root>${project.basedir}</scoredata.root>

    <skipTests>false</skipTests>
    <!-- -Dcargo.skip packs the library that is already built; -Dcargo.test.skip leaves out the Rust tests. -->
    <cargo.skip>false</cargo.skip>
    <cargo.test.skip>${skipTests}</cargo.test.skip>
    <cargo.packages>--package scoredata-jni --package scoredata</cargo.packages>
    <cargo.profile>release</cargo.profile>
    <cargo.output>${scoredata.root}/target/release</cargo.output>
    <cargo.builder>cargo</cargo.builder>
    <cargo.arguments>build --profile ${cargo.profile} --locked --target-dir target ${cargo.packages}</cargo.arguments>
    <scoredata.cli>${cargo.output}/scoredata</scoredata.cli>

    <!-- The folder of the JAR that takes this machine's library is scoredata/native/OS-ARCH. -->
    <native.os>linux</native.os>
    <native.arch>x86_64</native.arch>
    <!-- The release profile points these at a folder that holds one OS-ARCH folder for each platform. -->
    <native.source>${cargo.output}</native.source>
    <native.target>scoredata/native/${native.os}-${native.arch}</native.target>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.5</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-antrun-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <proc>none</proc>
            <showWarnings>true</showWarnings>
            <compilerArgs>
              <!-- Not about our code: JDK 21 calls release 8 obsolete, and Hadoop's manifests name absent JARs. -->
              <arg>-Xlint:all,-options,-path</arg>
              <arg>-Werror</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.6.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.4.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <!-- Later releases need more than Maven 3.8. -->
          <version>3.6.4</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>flatten-maven-plugin</artifactId>
          <!-- Later releases need more than Maven 3.8. -->
          <version>1.8.0</version>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <!-- Later releases need more than JDK 17. -->
              <version>1.28.0</version>
            </googleJavaFormat>
          </java>
        </configuration>
        <executions>
          <execution>
            <!-- Fails mvn verify on code that mvn spotless:apply would change. -->
            <goals>
              <goal>check</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>cargo-build</id>
            <inherited>false</inherited>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${cargo.skip}</skip>
              <executable>${cargo.builder}</executable>
              <commandlineArgs>${cargo.arguments}</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Builds for Linux clusters, in place of this machine. -->
      <id>release</id>
      <properties>
        <cargo.builder>bash</cargo.builder>
        <cargo.arguments>rust-core/dist/build</cargo.arguments>
        <native.source>${scoredata.root}/target/dist/native</native.source>
        <native.target>scoredata/native</native.target>
        <scoredata.cli>${scoredata.root}/target/dist/linux-${native.arch}/scoredata</scoredata.cli>
      </properties>
    </profile>
    <profile>
      <!-- Adds the benchmark's Java side, which needs H2O's and CatBoost's libraries. -->
      <id>bench</id>
      <modules>
        <module>tests/bench</module>
      </modules>
    </profile>
    <profile>
      <!-- Adds the test of the Flink function, beside the slow SQL tests. -->
      <id>long</id>
      <modules>
        <module>tests/flink</module>
      </modules>
    </profile>
    <profile>
      <!-- Packs the library as the Rust tests build it, with overflow checks. It scores slowly. -->
      <id>debug</id>
      <properties>
        <cargo.profile>dev</cargo.profile>
        <cargo.output>${scoredata.root}/target/debug</cargo.output>
      </properties>
    </profile>
    <profile>
      <id>macos</id>
      <activation>
        <os>
          <family>mac</family>
        </os>
      </activation>
      <properties>
        <native.os>macos</native.os>
      </properties>
    </profile>
    <profile>
      <id>aarch64</id>
      <activation>
        <os>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <native.arch>aarch64</native.arch>
      </properties>
    </profile>
  </profiles>
</project>
