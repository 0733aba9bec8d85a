<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>scoredata</groupId>
    <artifactId>scoredata-sql-parent</artifactId>
    <version>${revision}</version>
    <relativePath>parent/pom.xml</relativePath>
  </parent>

  <artifactId>scoredata-sql-tests</artifactId>
  <description>The SQL tests and their harness, run here on embedded Hive 4.0.1. The module hosts/ runs them elsewhere.</description>

  <properties>
    <scoredata.root>${project.basedir}/../..</scoredata.root>
  </properties>

  <dependencies>
    <!-- Only so that the JAR is built first. As a POM it stays off the class path, and ADD JAR is real. -->
    <dependency>
      <groupId>scoredata</groupId>
      <artifactId>scoredata</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>scoredata</groupId>
      <artifactId>scoredata-launcher</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- Set when only the classes are needed, for another host. -->
          <skipITs>${embedded.skip}</skipITs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
