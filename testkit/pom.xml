<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tarmill</groupId>
    <artifactId>tarmill-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>tarmill-testkit</artifactId>
  <description>What the tests of all modules share: outside programs, public test files and servers.</description>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.opentest4j</groupId>
      <artifactId>opentest4j</artifactId>
      <version>1.3.0</version>
    </dependency>
  </dependencies>
</project>
