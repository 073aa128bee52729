<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tarmill</groupId>
    <artifactId>tarmill-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tarmill-cli</artifactId>
  <description>The tarmill command, the jar for spark-submit, and the distribution.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-pipeline</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
