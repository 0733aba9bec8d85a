<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>scoredata</groupId>
    <artifactId>scoredata-parent</artifactId>
    <version>${revision}</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>scoredata-sql-parent</artifactId>
  <packaging>pom</packaging>
  <description>How the JVM of the SQL tests is started, whatever the host</description>

  <properties>
    <sql.server>EmbeddedServer</sql.server>
    <sql.host.version>4.0.1</sql.host.version>
    <sql.spark.master>local[2]</sql.spark.master>
    <sql.jvm.opens>"@${scoredata.root}/hive-scripts/launcher/jvm.options" --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-opens=java.base/java.lang.invoke=ALL-UNNAMED --add-opens=java.base/sun.util.calendar=ALL-UNNAMED</sql.jvm.opens>
    <sql.jvm.options>-Xms1g -Xmx2g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC</sql.jvm.options>
    <sql.scratch>${project.build.directory}/scratch</sql.scratch>
    <sql.long>false</sql.long>
    <skipITs>false</skipITs>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-antrun-plugin</artifactId>
          <executions>
            <execution>
              <id>empty-scratch</id>
              <phase>pre-integration-test</phase>
              <goals>
                <goal>run</goal>
              </goals>
              <configuration>
                <skip>${skipITs}</skip>
                <target>
                  <delete dir="${sql.scratch}" removeNotFollowedSymlinks="true"/>
                  <mkdir dir="${sql.scratch}/tmp"/>
                  <!-- Spark starts executors only from a home that has this folder. -->
                  <mkdir dir="${sql.scratch}/jars"/>
                </target>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <executions>
            <execution>
              <goals>
                <goal>integration-test</goal>
                <goal>verify</goal>
              </goals>
            </execution>
          </executions>
          <configuration>
            <skipTests>${skipTests}</skipTests>
            <argLine>-Xcheck:jni ${sql.jvm.opens} ${sql.jvm.options} "-Djava.io.tmpdir=${sql.scratch}/tmp"</argLine>
            <!-- Local tasks link their files into the working folder. -->
            <workingDirectory>${sql.scratch}</workingDirectory>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
            <!-- Some hosts bring JUnit 4 along. -->
            <includeJUnit5Engines>junit-jupiter</includeJUnit5Engines>
            <failIfNoTests>true</failIfNoTests>
            <runOrder>alphabetical</runOrder>
            <!-- Hive's assertions are for its own developers, and servers run without them. -->
            <enableAssertions>false</enableAssertions>
            <systemPropertyVariables>
              <scoredata.root>${scoredata.root}</scoredata.root>
              <scoredata.cli>${scoredata.cli}</scoredata.cli>
              <scoredata.hive.log>${sql.scratch}/host.log</scoredata.hive.log>
              <scoredata.long>${sql.long}</scoredata.long>
              <scoredata.server>${sql.server}</scoredata.server>
              <scoredata.host.version>${sql.host.version}</scoredata.host.version>
              <scoredata.spark.master>${sql.spark.master}</scoredata.spark.master>
            </systemPropertyVariables>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <!-- Adds the slow tests, every model, and every mode of Hive. -->
      <id>long</id>
      <properties>
        <sql.long>true</sql.long>
      </properties>
    </profile>
  </profiles>
</project>
