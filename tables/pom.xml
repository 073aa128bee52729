<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tarmill</groupId>
    <artifactId>tarmill-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>tarmill-tables</artifactId>
  <description>Reads tables, JSON and lines of keys and numbers, for sources and reducers alike.</description>

  <dependencies>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-text</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-lang3</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
  </dependencies>
</project>
