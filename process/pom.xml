<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.tarmill</groupId>
    <artifactId>tarmill-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>tarmill-process</artifactId>
  <description>Turns input packs into result packs, on Spark.</description>

  <dependencies>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-store</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-exec</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-text</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-annotations</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tarmill</groupId>
      <artifactId>tarmill-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
